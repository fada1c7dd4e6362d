#include <set>

#include "strategy/Compose.h"

namespace weft::runtime {
namespace {

using std::string, std::string_view, std::to_string;

KernelText cut(string_view Kernel) { return {Kernel, "kernel void"}; }

/// A parameter is a pointer or a `ulong`.
string typeOf(string_view Parameter) {
  const size_t Star = Parameter.rfind('*');
  return Star == string_view::npos ? "ulong" : string(Parameter.substr(0, Star + 1));
}

string asFunction(const KernelText &Kernel, size_t Number) {
  string Text = "void weft_" + to_string(Number) + "(ulong weft_item";
  for (const string_view Parameter : Kernel.Parameters)
    Text += "," + string(Parameter);
  return Text + ")" + replaced(string(Kernel.Body), "get_global_id(0)", "weft_item") + "\n";
}

string mergeLaunches(string_view Text, unsigned Launches) {
  const KernelText Kernel = cut(Text);
  string Parameters, Variables, Choice, Arguments;
  for (size_t Word = 0; Word < Kernel.Parameters.size(); ++Word) {
    Variables += "  " + typeOf(Kernel.Parameters[Word]) + " a" + to_string(Word) + ";\n";
    Arguments += ", a" + to_string(Word);
  }
  for (unsigned Launch = 0; Launch < Launches; ++Launch) {
    const string Count = "n" + to_string(Launch);
    Parameters += (Launch == 0 ? "ulong " : ", ulong ") + Count;
    for (size_t Word = 0; Word < Kernel.Parameters.size(); ++Word) {
      const string Name = Count + "_" + to_string(Word);
      Parameters += ", " + typeOf(Kernel.Parameters[Word]) + " " + Name;
      Choice += "  a" + to_string(Word) + " = " + Name + ";\n";
    }
    Choice += "  if (item < " + Count + ") goto chosen;\n  item -= " + Count + ";\n";
  }
  return string(Kernel.Before) + asFunction(Kernel, 0) +
         filled(R"(kernel void weft_kernel(<parameters>) {
  ulong item = get_global_id(0);
<variables><choice>  return;
chosen:
  weft_0(item<arguments>);
}
)",
                {{"parameters", Parameters},
                 {"variables", Variables},
                 {"choice", Choice},
                 {"arguments", Arguments}});
}

string coarsenItems(string_view Text, unsigned Points, bool IsForCpu) {
  const KernelText Kernel = cut(Text);
  string Parameters, Arguments;
  for (size_t Word = 0; Word < Kernel.Parameters.size(); ++Word) {
    Parameters +=
        (Word == 0 ? "" : ", ") + typeOf(Kernel.Parameters[Word]) + " a" + to_string(Word);
    Arguments += ", a" + to_string(Word);
  }
  const char *Item = IsForCpu
                         ? "get_global_id(0) * <points> + k"
                         : "(get_group_id(0) * <points> + k) * get_local_size(0) + get_local_id(0)";
  return string(Kernel.Before) + asFunction(Kernel, 0) +
         filled(R"(kernel void weft_kernel(<parameters>) {
  for (ulong k = 0; k < <points>; ++k)
    weft_0(<item><arguments>);
}
)",
                {{"parameters", Parameters},
                 {"item", Item},
                 {"points", to_string(Points)},
                 {"arguments", Arguments}});
}

constexpr const char *Dispatcher = R"(
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_all_devices)
#define SCOPE memory_scope_all_svm_devices
#elif defined(__x86_64__) || defined(__aarch64__)
#define SCOPE memory_scope_device
#else
#error its atomics do not synchronize with the host
#endif
#define FLAG(address) ((volatile global atomic_uint *)(address))
#define READ(address) atomic_load_explicit(FLAG(address), memory_order_acquire, SCOPE)
#define WRITE(address, value) atomic_store_explicit(FLAG(address), value, memory_order_release, SCOPE)
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// On a CPU, the thread whose job is awaited may itself be waiting for this core. It is told
// which core that is, so that it can move.
void give_way(global uchar *mailbox) {
#if defined(__x86_64__) && defined(__linux__)
  long sched_yield = 24, getcpu = 309;
  uint core = 0;
  __asm__ volatile("syscall" : "+a"(sched_yield) : : "rcx", "r11", "memory");
  __asm__ volatile("syscall" : "+a"(getcpu) : "D"(&core), "S"(0L) : "rcx", "r11", "memory");
  if (READ(mailbox + <core>) != core + 1)
    WRITE(mailbox + <core>, core + 1);
#endif
}

kernel void weft_kernel(global uchar *mailboxes, ulong groups, ulong patience) {
  local ulong job[<slot words>];
  local uint has_job, must_leave;
  if (get_group_id(0) >= groups)
    return;
  global uchar *mailbox = mailboxes + get_group_id(0) * <mailbox bytes>;
  const uint own = get_local_id(0), size = get_local_size(0);
  uint done = READ(mailbox + <done>);
  for (uint is_last = 0; !is_last;) {
    global ulong *slot = (global ulong *)(mailbox + <first slot> + done % <slots> * <slot bytes>);
    if (own == 0) {
      uint found = 0, told = 0;
      for (ulong polls = 0; !found && !told && polls < patience; ++polls) {
        told = READ(mailbox + <must leave>);
        found = READ(slot) == done + 1;
        if (polls % 2048 == 2047)
          give_way(mailbox);
      }
      has_job = found;
      must_leave = told || !found;
    }
    MEET();
    const uint works = has_job;
    is_last = must_leave;
    for (uint word = own; works && word < <slot words>; word += size)
      job[word] = slot[word];
    MEET();
    if (works)
      switch (job[1]) {
<cases>      }
    MEET();
    done += works;
    if (own == 0)
      WRITE(mailbox + <done>, done);
  }
  if (own == 0)
    WRITE(mailbox + <has left>, 1);
}
)";
static_assert(Mailbox::Kernel == 1 && Mailbox::FirstItem == 2 && Mailbox::EndItem == 3);

/// Arguments go to variables first, since the kernel's stores might change `job` for all that its
/// compiler knows.
string caseOf(const KernelText &Kernel, size_t Number) {
  string Variables, Arguments;
  for (size_t Word = 0; Word < Kernel.Parameters.size(); ++Word) {
    Variables += filled("        <type> a<word> = (<type>)job[<place>];\n",
                        {{"type", typeOf(Kernel.Parameters[Word])},
                         {"word", to_string(Word)},
                         {"place", to_string(Mailbox::FirstArgument + Word)}});
    Arguments += ", a" + to_string(Word);
  }
  return filled(
      R"(      case <number>: {
<variables>        for (ulong item = job[2] + own, end = job[3]; item < end; item += size)
          weft_<number>(item<arguments>);
        break;
      }
)",
      {{"number", to_string(Number)}, {"variables", Variables}, {"arguments", Arguments}});
}

/// A kernel has its choice of pragmas and of types, one a line, and then all helpers or none.
std::vector<string_view> declarationsIn(string_view Text) {
  std::vector<string_view> Parts;
  while (Text.starts_with("#pragma") || Text.starts_with("typedef")) {
    Parts.push_back(Text.substr(0, Text.find('\n') + 1));
    Text.remove_prefix(Parts.back().size());
  }
  Parts.push_back(Text);
  return Parts;
}

string makeDispatcher(std::span<const string_view> Kernels, Mailbox Layout) {
  std::set<string_view> Declared;
  string Functions, Cases;
  for (size_t Number = 0; Number < Kernels.size(); ++Number) {
    const KernelText Kernel = cut(Kernels[Number]);
    for (const string_view Part : declarationsIn(Kernel.Before))
      if (Declared.insert(Part).second)
        Functions += Part;
    Functions += asFunction(Kernel, Number);
    Cases += caseOf(Kernel, Number);
  }
  return Functions + filled(filled(Dispatcher, Layout), {{"cases", Cases}});
}

} // namespace

const Language OpenCLLanguage{
    [](string_view Kernel) -> unsigned { return cut(Kernel).Parameters.size(); }, mergeLaunches,
    coarsenItems, makeDispatcher};

} // namespace weft::runtime
