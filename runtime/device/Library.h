// A driver's library, opened at run time and never closed.

#pragma once

#include <dlfcn.h>

#include "device/Device.h"

namespace weft::runtime {

class Library {
public:
  explicit Library(const char *Name) : Name(Name), Handle(dlopen(Name, RTLD_NOW | RTLD_LOCAL)) {
    if (!Handle)
      throw DeviceError(dlerror());
  }

  template <class Function> void bindIfPresent(Function *&Pointer, const char *Symbol) const {
    Pointer = reinterpret_cast<Function *>(dlsym(Handle, Symbol));
  }

  template <class Function> void bind(Function *&Pointer, const char *Symbol) const {
    bindIfPresent(Pointer, Symbol);
    if (!Pointer)
      throw DeviceError(std::string(Name) + " has no " + Symbol);
  }

private:
  const char *Name;
  void *Handle;
};

} // namespace weft::runtime
