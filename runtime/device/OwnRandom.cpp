#include "device/OwnRandom.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <link.h>
#include <span>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

std::atomic<uint64_t> State; // NOLINT(*-non-const-global-variables)

void seed(unsigned Seed) { State += Seed; }

/// Serves as `rand` too, since the result fits in an `int`.
long draw() {
  constexpr uint64_t Step = 0x9e3779b97f4a7c15, Mixer = 0xbf58476d1ce4e5b9;
  const uint64_t Bits = State += Step;
  return static_cast<long>(((Bits ^ (Bits >> 30)) * Mixer) >> 33);
}

void *replacementFor(std::string_view Name) {
  if (Name == "rand" || Name == "random")
    return reinterpret_cast<void *>(draw);
  return Name == "srand" || Name == "srandom" ? reinterpret_cast<void *>(seed) : nullptr;
}

template <typename T> T *at(uintptr_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

class Library {
public:
  explicit Library(const dl_phdr_info &Info)
      : Base(Info.dlpi_addr), Segments(Info.dlpi_phdr, Info.dlpi_phnum) {}

  [[nodiscard]] bool hasSegment(const std::function<bool(uintptr_t)> &Wanted) const {
    return std::ranges::any_of(Segments, [&](const Elf64_Phdr &S) {
      return S.p_type == PT_LOAD && Wanted(Base + S.p_vaddr);
    });
  }

  void redirect() const {
    redirect(table<Elf64_Rela>(DT_JMPREL), entry(DT_PLTREL) == DT_RELA ? entry(DT_PLTRELSZ) : 0);
    redirect(table<Elf64_Rela>(DT_RELA), entry(DT_RELASZ));
  }

private:
  [[nodiscard]] uintptr_t entry(int64_t Tag) const {
    const auto Dynamic = std::ranges::find(Segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
    if (Dynamic != Segments.end())
      for (const auto *Each = at<Elf64_Dyn>(Base + Dynamic->p_vaddr); Each->d_tag != DT_NULL;
           ++Each)
        if (Each->d_tag == Tag)
          return Each->d_un.d_val;
    return 0;
  }

  /// Some loaders have added the base to these entries, and some have not.
  template <typename T> [[nodiscard]] const T *table(int64_t Tag) const {
    const uintptr_t Address = entry(Tag);
    return at<T>(Address < Base ? Base + Address : Address);
  }

  [[nodiscard]] bool isInSegment(uintptr_t Address, uint32_t Type, uint32_t Flags,
                                 uintptr_t Grain) const {
    return std::ranges::any_of(Segments, [&](const Elf64_Phdr &S) {
      const uintptr_t Start = Base + S.p_vaddr;
      return S.p_type == Type && (S.p_flags & Flags) == Flags && (Start & -Grain) <= Address &&
             Address < ((Start + S.p_memsz) & -Grain);
    });
  }

  void store(uintptr_t Slot, void *Function) const {
    const uintptr_t Page = sysconf(_SC_PAGESIZE);
    const bool IsProtected = isInSegment(Slot, PT_GNU_RELRO, 0, Page);
    if (!isInSegment(Slot, PT_LOAD, PF_W, 1) ||
        (IsProtected && mprotect(at<void>(Slot & -Page), Page, PROT_READ | PROT_WRITE) != 0))
      return;
    *at<void *>(Slot) = Function;
    if (IsProtected)
      mprotect(at<void>(Slot & -Page), Page, PROT_READ);
  }

  void redirect(const Elf64_Rela *Relocations, size_t Bytes) const {
    const auto *Symbols = table<Elf64_Sym>(DT_SYMTAB);
    const char *Names = table<char>(DT_STRTAB);
    for (const Elf64_Rela &R : std::span(Relocations, Bytes / sizeof(Elf64_Rela))) {
      const Elf64_Sym &Symbol = Symbols[ELF64_R_SYM(R.r_info)];
      if (Symbol.st_name != 0 && Symbol.st_shndx == SHN_UNDEF && R.r_addend == 0)
        if (void *Function = replacementFor(Names + Symbol.st_name))
          store(Base + R.r_offset, Function);
    }
  }

  uintptr_t Base;
  std::span<const Elf64_Phdr> Segments;
};

} // namespace

void giveOwnRandom(const std::function<bool(uintptr_t)> &IsDriver) {
  State += getpid();
  auto Test = IsDriver;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Wanted) {
        if (const Library Each(*Info); Each.hasSegment(*static_cast<decltype(Test) *>(Wanted)))
          Each.redirect();
        return 0;
      },
      &Test);
}

} // namespace weft::runtime
