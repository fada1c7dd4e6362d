// The one symbol that libweft.so.1 exports.

#include "Settings.h"

extern "C" __attribute__((visibility("default"))) void weftRegister(weft::abi::Module * /*M*/) {
  weft::runtime::settings();
}
