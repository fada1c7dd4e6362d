// Written by tests/math/find_witnesses.py.

#include "math/Witnesses.h"

namespace weft::math {

const Witnesses &witnessesOf(LibmFunction F) {
  // clang-format off
  static const StringMap<Witnesses> All{
      {"exp", {0xd45731a22d28c419, {
        0x40471baada78ddd8, 0x4056000000000001, 0xc01df7c0c43e5306,}}},
      {"log", {0xe277357c7482d95e, {
        0x3fedcb6fd00cf078, 0x3ff089f5472fc414, 0x3ff0e5c31278cacf, 0x40003e172e00ec1a,}}},
      {"pow", {0x7fc69c5fe79a49e6, {
        0x1a108fea1a03ac0a, 0xbfd6891c85eebc88, 0x3df027b20f7d7a08, 0x400bf0f317fcc52b,
        0x3fe3800000000002, 0x40812b8abb6c410e, 0x3fe8e36aae312ccc, 0x40914ebb12c0c75a,
        0x3ff0042901dffc53, 0xc0fb039ec3bc7308, 0x3ff0113aed0b250f, 0xc0f65b3f858e3620,
        0x769964729356b1f, 0x3fd22f272701332a,}}},
      {"sin", {0xff41e148b81957d4, {
        0x3ff083321e035222, 0x40034b886067171c, 0x406032e6fd4ff10e, 0x4080323cbb1c05f4,
        0x4111bb4521a45deb, 0x41337dab145fe412, 0x4160c566ebc2fb53,}}},
      {"cos", {0x6f0cabc0c6d29de3, {
        0x3ff508034b7b8aed, 0x4052e3cdf7a038f9, 0x4055d589f2fe5106, 0x417a77bea140f7b6,
        0xbff4761a3eaee2e0, 0xc01ef00000000004, 0xc0f50f9c72fcc384,}}},
      {"sincos", {0xa1052051e21a9bac, {
        0x3ff508034b7b8aed, 0x40034b886067171c, 0x4052e3cdf7a038f9, 0x4111bb4521a45deb,
        0x4160c566ebc2fb53, 0x417a77bea140f7b6, 0xbff4761a3eaee2e0,}}},
      {"expf", {0xe607d95a61e29d4c, {
        0x4202422f,}}},
      {"logf", {0x0, {}}},
      {"powf", {0x696cb9c8e68a5f32, {
        0x3c5d69d2, 0xc16cf94f,}}},
      {"sinf", {0xd77b01ed5e4d91dd, {
        0x4255b0a9,}}},
      {"cosf", {0xef22fa0ad0128c30, {
        0x418a3adb,}}},
      {"sincosf", {0x78721928b3928c30, {
        0x418a3adb,}}},
  };
  // clang-format on
  return All.at(F.name());
}

} // namespace weft::math
