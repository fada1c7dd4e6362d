#include "support/LlvmFlags.h"

#include "llvm/Support/CommandLine.h"

#include <mutex>

namespace weft {

void presetLlvmFlag(StringRef Name, StringRef Setting) {
  // ThinLTO runs the pipeline on several threads.
  static std::mutex Turn;
  const std::scoped_lock Lock(Turn);
  cl::Option *Flag = cl::getRegisteredOptions().lookup(Name);
  if (Flag && Flag->getNumOccurrences() == 0)
    Flag->addOccurrence(0, Flag->ArgStr, Setting);
}

} // namespace weft
