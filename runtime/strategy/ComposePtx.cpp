#include <cctype>

#include "strategy/Compose.h"

namespace weft::runtime {
namespace {

using std::string, std::string_view, std::to_string;

KernelText cut(string_view Kernel) { return {Kernel, ".entry"}; }

bool isInName(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) != 0 || C == '_' || C == '$';
}

/// The three directives with which a module starts.
string_view headerOf(string_view Text) {
  return Text.substr(0, Text.find('\n', Text.find(".address_size")) + 1);
}

/// Labels, and the tables and functions of libdevice, start with `$` or `__`.
string withOwnNames(string_view Text, size_t Number) {
  string Result;
  for (size_t At = 0; At < Text.size(); ++At) {
    if ((At == 0 || !isInName(Text[At - 1])) && (Text[At] == '$' || Text.substr(At, 2) == "__"))
      Result += (Text[At] == '$' ? "$k" : "__k") + to_string(Number);
    Result += Text[At];
  }
  return Result;
}

/// Turns each move from a special register into a load of a parameter.
string withParameterFor(string Text, string_view Register, const string &Parameter) {
  for (size_t At = Text.find(Register); At != string::npos; At = Text.find(Register, At)) {
    const size_t Move = Text.rfind("mov.", At);
    if (Move == string::npos || Text.find(';', Move) < At)
      throw DeviceError("the kernel does more with " + string(Register) + " than to move it");
    Text.replace(At, Register.size(), "[" + Parameter + "]");
    Text.replace(Move, 3, "ld.param");
  }
  return Text;
}

/// The function takes its work-item as a block and a thread in it, which are passed by callOf().
string asFunction(const KernelText &Kernel, size_t Number) {
  string Text(Kernel.Before.substr(headerOf(Kernel.Before).size()));
  Text += ".func weft_" + to_string(Number) + "(.param .b32 weft_block, .param .b32 weft_thread";
  for (string_view Parameter : Kernel.Parameters) {
    Parameter.remove_suffix(Parameter.size() - Parameter.find_last_not_of(" \t\n") - 1);
    Text += ", .param .b64 " + string(Parameter.substr(Parameter.find_last_of(" \t") + 1));
  }
  string Body = replaced(string(Kernel.Body), "%ntid.x", "128");
  Body = withParameterFor(std::move(Body), "%ctaid.x", "weft_block");
  Body = withParameterFor(std::move(Body), "%tid.x", "weft_thread");
  // What is constant during one job need not be during the next.
  return withOwnNames(Text + ")" + replaced(std::move(Body), ".global.nc.", ".global."), Number) +
         "\n";
}

/// Calls a function for the work-item in %item, with the arguments in %a0, %a1 and so on.
string callOf(size_t Number, size_t Words) {
  string Arguments, Names;
  for (size_t Word = 0; Word < Words; ++Word) {
    Arguments +=
        filled("  .param .b64 a<n>;\n  st.param.b64 [a<n>], %a<n>;\n", {{"n", to_string(Word)}});
    Names += ", a" + to_string(Word);
  }
  return filled(R"(  {
  .reg .b64 %high;
  .reg .b32 %half;
  .param .b32 block;
  .param .b32 thread;
  shr.u64 %high, %item, 7;
  cvt.u32.u64 %half, %high;
  st.param.b32 [block], %half;
  cvt.u32.u64 %half, %item;
  and.b32 %half, %half, 127;
  st.param.b32 [thread], %half;
<arguments>  call weft_<number>, (block, thread<names>);
  }
)",
                {{"arguments", Arguments}, {"names", Names}, {"number", to_string(Number)}});
}

string mergeLaunches(string_view Text, unsigned Launches) {
  const KernelText Kernel = cut(Text);
  const size_t Words = Kernel.Parameters.size();
  string Parameters, Choice;
  for (unsigned Launch = 0; Launch < Launches; ++Launch) {
    const string Count = "n" + to_string(Launch);
    Parameters += (Launch == 0 ? ".param .u64 " : ", .param .u64 ") + Count;
    for (size_t Word = 0; Word < Words; ++Word) {
      const string Name = Count + "_" + to_string(Word);
      Parameters += ", .param .u64 " + Name;
      Choice += "  ld.param.u64 %a" + to_string(Word) + ", [" + Name + "];\n";
    }
    Choice += filled(R"(  ld.param.u64 %count, [<count>];
  setp.lt.u64 %test, %item, %count;
  @%test bra $chosen;
  sub.u64 %item, %item, %count;
)",
                     {{"count", Count}});
  }
  return string(headerOf(Text)) + asFunction(Kernel, 0) +
         filled(R"(.visible .entry weft_kernel(<parameters>) {
  .reg .pred %test;
  .reg .b32 %block, %size, %own;
  .reg .b64 %item, %count;
  .reg .b64 %a<<words>>;
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %own, %tid.x;
  mul.wide.u32 %item, %block, %size;
  cvt.u64.u32 %count, %own;
  add.u64 %item, %item, %count;
<choice>  ret;
$chosen:
<call>  ret;
}
)",
                {{"parameters", Parameters},
                 {"words", to_string(Words)},
                 {"choice", Choice},
                 {"call", callOf(0, Words)}});
}

string coarsenItems(string_view Text, unsigned Points, bool /*IsForCpu*/) {
  const KernelText Kernel = cut(Text);
  const size_t Words = Kernel.Parameters.size();
  string Parameters, Loads;
  for (size_t Word = 0; Word < Words; ++Word) {
    Parameters += (Word == 0 ? ".param .u64 p" : ", .param .u64 p") + to_string(Word);
    Loads += filled("  ld.param.u64 %a<n>, [p<n>];\n", {{"n", to_string(Word)}});
  }
  return string(headerOf(Text)) + asFunction(Kernel, 0) +
         filled(R"(.visible .entry weft_kernel(<parameters>) {
  .reg .pred %test;
  .reg .b32 %word;
  .reg .b64 %item, %size, %span, %own, %end;
  .reg .b64 %a<<words>>;
<loads>  mov.u32 %word, %ntid.x;
  cvt.u64.u32 %size, %word;
  mul.lo.u64 %span, %size, <points>;
  mov.u32 %word, %ctaid.x;
  cvt.u64.u32 %item, %word;
  mul.lo.u64 %item, %item, %span;
  add.u64 %end, %item, %span;
  mov.u32 %word, %tid.x;
  cvt.u64.u32 %own, %word;
  add.u64 %item, %item, %own;
$next:
<call>  add.u64 %item, %item, %size;
  setp.lt.u64 %test, %item, %end;
  @%test bra $next;
  ret;
}
)",
                {{"parameters", Parameters},
                 {"words", to_string(Words)},
                 {"loads", Loads},
                 {"points", to_string(Points)},
                 {"call", callOf(0, Words)}});
}

// Thread 0 polls, and leaves its findings in word 0 of `job`: 1 for a job, 2 for an order to leave.
// Its fences, with the barriers, order the whole block's accesses against the host's. A block has
// more threads than a slot has words.
constexpr const char *Dispatcher = R"(
.visible .entry weft_kernel(.param .u64 mailboxes, .param .u64 groups, .param .u64 patience) {
  .shared .align 8 .b8 job[<slot bytes>];
  .reg .pred %test, %follows, %found, %told;
  .reg .b32 %own, %word, %done, %next, %order;
  .reg .b64 %mailbox, %slot, %offset, %polls, %item, %end, %size, %which, %value, %place;
  .reg .b64 %a<<slot words>>;
  ld.param.u64 %mailbox, [mailboxes];
  mov.u32 %word, %ctaid.x;
  mul.wide.u32 %offset, %word, <mailbox bytes>;
  add.u64 %mailbox, %mailbox, %offset;
  mov.u32 %word, %ntid.x;
  cvt.u64.u32 %size, %word;
  mov.u32 %own, %tid.x;
  setp.ne.u32 %follows, %own, 0;
  ld.volatile.global.u32 %done, [%mailbox+<done>];
$round:
  rem.u32 %word, %done, <slots>;
  mul.wide.u32 %offset, %word, <slot bytes>;
  add.u64 %slot, %mailbox, %offset;
  add.u32 %next, %done, 1;
  @%follows bra $polled;
  ld.param.u64 %polls, [patience];
$poll:
  ld.volatile.global.u32 %order, [%mailbox+<must leave>];
  ld.volatile.global.u32 %word, [%slot+<first slot>];
  setp.eq.u32 %found, %word, %next;
  sub.u64 %polls, %polls, 1;
  setp.eq.u64 %test, %polls, 0;
  setp.ne.u32 %told, %order, 0;
  or.pred %told, %told, %test;
  or.pred %test, %told, %found;
  @!%test bra $poll;
  membar.sys;
  selp.b32 %order, 2, 0, %told;
  selp.b32 %word, 1, 0, %found;
  or.b32 %order, %order, %word;
  st.shared.u32 [job], %order;
$polled:
  bar.sync 0;
  ld.shared.u32 %order, [job];
  setp.eq.u32 %test, %order, 2;
  @%test bra $leave;
  setp.lt.u32 %test, %own, <slot words>;
  and.pred %test, %test, %follows;
  @!%test bra $fetched;
  mul.wide.u32 %offset, %own, 8;
  add.u64 %place, %slot, %offset;
  ld.volatile.global.u64 %value, [%place+<first slot>];
  mov.u64 %place, job;
  add.u64 %place, %place, %offset;
  st.shared.u64 [%place], %value;
$fetched:
  bar.sync 0;
  ld.shared.u64 %which, [job+8];
  ld.shared.u64 %item, [job+16];
  ld.shared.u64 %end, [job+24];
  cvt.u64.u32 %offset, %own;
  add.u64 %item, %item, %offset;
<cases>$worked:
  bar.sync 0;
  mov.u32 %done, %next;
  @%follows bra $reported;
  membar.sys;
  st.volatile.global.u32 [%mailbox+<done>], %done;
$reported:
  setp.eq.u32 %test, %order, 1;
  @%test bra $round;
$leave:
  mov.u32 %word, 1;
  @!%follows st.volatile.global.u32 [%mailbox+<has left>], %word;
  ret;
}
)";
static_assert(Mailbox::Kernel == 1 && Mailbox::FirstItem == 2 && Mailbox::EndItem == 3);

string caseOf(size_t Number, size_t Words) {
  string Loads;
  for (size_t Word = 0; Word < Words; ++Word)
    Loads += "  ld.shared.u64 %a" + to_string(Word) + ", [job+" +
             to_string(8 * (Mailbox::FirstArgument + Word)) + "];\n";
  return filled(R"(  setp.ne.u64 %test, %which, <number>;
  @%test bra $after<number>;
<loads>$item<number>:
  setp.ge.u64 %test, %item, %end;
  @%test bra $worked;
<call>  add.u64 %item, %item, %size;
  bra $item<number>;
$after<number>:
)",
                {{"number", to_string(Number)}, {"loads", Loads}, {"call", callOf(Number, Words)}});
}

string makeDispatcher(std::span<const string_view> Kernels, Mailbox Layout) {
  string Functions(headerOf(Kernels.front())), Cases;
  for (size_t Number = 0; Number < Kernels.size(); ++Number) {
    const KernelText Kernel = cut(Kernels[Number]);
    Functions += asFunction(Kernel, Number);
    Cases += caseOf(Number, Kernel.Parameters.size());
  }
  return Functions + filled(filled(Dispatcher, Layout), {{"cases", Cases}});
}

} // namespace

const Language PtxLanguage{
    [](string_view Kernel) -> unsigned { return cut(Kernel).Parameters.size(); }, mergeLaunches,
    coarsenItems, makeDispatcher};

} // namespace weft::runtime
