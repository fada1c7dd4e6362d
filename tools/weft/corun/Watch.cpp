#include "Watch.h"

#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <link.h>

#include <nlohmann/json.hpp>

#include "Installation.h"
#include "corun/Journal.h"

namespace weft::tool {
namespace {

namespace fs = std::filesystem;

constexpr const char *LayersVariable = "OPENCL_LAYERS";

/// The first in the list is next to the drivers, so the user's layers see the program's own calls.
std::string withOwnLayer() {
  const char *Value = std::getenv(LayersVariable);
  std::string Others = Value ? Value : "", Own = installedPath(WEFT_LAYER);
  if ((":" + Others + ":").find(":" + Own + ":") != std::string::npos)
    return Others;
  return Others.empty() ? Own : Own + ":" + Others;
}

/// Empty if nothing is known against it. No call asks a loader whether it knows layers, but one
/// that does has the variable's name in it.
std::string whyLayerCannotLoad() {
  if (const std::string Layer = installedPath(WEFT_LAYER); !fs::exists(Layer))
    return "Weft's OpenCL layer, '" + Layer + "', is missing";
  void *const Loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
  link_map *Loaded = nullptr;
  if (!Loader || dlinfo(Loader, RTLD_DI_LINKMAP, static_cast<void *>(&Loaded)) != 0)
    return "";
  std::ifstream File(Loaded->l_name, std::ios::binary);
  if (!File || std::string(std::istreambuf_iterator<char>(File), {}).find(LayersVariable) !=
                   std::string::npos)
    return "";
  return "The ICD loader '" + std::string(Loaded->l_name) + "' does not support layers: put the " +
         "folder of one that does, such as ocl-icd 2.3 or later, first in LD_LIBRARY_PATH";
}

std::string explainSilence(const std::string &Name) {
  const std::string Obstacle = whyLayerCannotLoad();
  return "'" + Name + "' launched no kernel that Weft saw. " +
         (Obstacle.empty() ? "An OpenCL program must use the system's ICD loader, libOpenCL.so.1"
                           : Obstacle) +
         ". An OpenMP program must be built with --weft-offload and have a device; "
         "without --share or WEFT_PLACE=corun, its loops are shared only once that is seen to pay";
}

} // namespace

Variables Watch::variables(std::optional<int> Share) const {
  Variables Changes = {{LayersVariable, withOwnLayer()}, {"WEFT_CORUN_LOG", Journals.path()}};
  if (Share)
    Changes.insert({{"WEFT_PLACE", "corun"}, {"WEFT_SHARE", std::to_string(*Share)}});
  return Changes;
}

Watch::Findings Watch::collect(const std::string &ProgramName) const {
  Findings Found;
  for (const fs::directory_entry &File : fs::directory_iterator(Journals.path())) {
    if (File.file_size() == 0) {
      Found.Gap = "a process of '" + ProgramName + "' did not write down its launches: for " +
                  "that it must return from main or call exit";
      continue;
    }
    readJson(File.path(), [&](const Json &Journal) {
      requireVersion(Journal, runtime::JournalVersion);
      Found.Launched.add(listAt(Journal, "kernels"));
    });
  }
  if (Found.Gap.empty() && Found.Launched.Kernels.empty())
    Found.Gap = explainSilence(ProgramName);
  return Found;
}

} // namespace weft::tool
