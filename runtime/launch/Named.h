// A device that the user named must exist. Opening a driver takes longer than many programs run,
// so a setting that has worked before is not checked until a device is really needed.

#pragma once

namespace weft::runtime {

/// Stops the program if `WEFT_DEVICE` names a missing device. Only the first call does anything.
/// It is for visits, not constructors, which may run under the loader's lock.
void checkNamedDevices();
bool areNamedDevicesChecked();

} // namespace weft::runtime
