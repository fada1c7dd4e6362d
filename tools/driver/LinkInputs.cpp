#include "LinkInputs.h"

#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace weft::driver {

static bool hasMark(const fs::path &File, std::string_view Mark) {
  std::error_code Failure;
  const size_t Bytes = fs::file_size(File, Failure);
  if (Failure)
    return false;
  const int Descriptor = open(File.c_str(), O_RDONLY | O_CLOEXEC);
  void *Contents = mmap(nullptr, Bytes, PROT_READ, MAP_PRIVATE, Descriptor, 0);
  close(Descriptor);
  if (Contents == MAP_FAILED)
    return false;
  const bool Found = memmem(Contents, Bytes, Mark.data(), Mark.size()) != nullptr;
  munmap(Contents, Bytes);
  return Found;
}

bool hasSourceSuffix(const std::string &Name) {
  return isOneOf(fs::path(Name).extension().string(),
                 {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".i", ".ii", ".s", ".S",
                  ".ll", ".bc"});
}

bool linksObjectWith(std::string_view Mark, const Arguments &Line) {
  Arguments Folders, Libraries;
  for (size_t I = 0; I < Line.size(); ++I) {
    const std::string &Word = Line[I];
    if (Word == "-o") {
      ++I;
    } else if (startsWithOneOf(Word, {"-L", "-l"})) {
      const bool IsSeparate = Word.size() == 2 && I + 1 < Line.size();
      (Word[1] == 'L' ? Folders : Libraries).push_back(IsSeparate ? Line[++I] : Word.substr(2));
    } else if (isOneOf(fs::path(Word).extension().string(),
                       {".o", ".obj", ".cu_o", ".cuo", ".a"}) &&
               hasMark(Word, Mark)) {
      return true;
    }
  }
  for (const fs::path Folder : Folders)
    for (const std::string &Name : Libraries)
      if (hasMark(Folder / (Name.starts_with(':') ? Name.substr(1) : "lib" + Name + ".a"), Mark))
        return true;
  return false;
}

bool linksOldConstructors(const Arguments &Line) {
  for (const char *Section : {".ctors", ".dtors"}) {
    if (linksObjectWith(Section, Line))
      return true;
    for (const std::string &Word : Line)
      if (hasSourceSuffix(Word) && hasMark(Word, Section))
        return true;
  }
  return false;
}

} // namespace weft::driver
