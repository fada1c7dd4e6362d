#include "consolidate/Kernels.h"

#include "support/Symbols.h"

#include "llvm/ADT/StringSwitch.h"

namespace weft::cuda {

SmallVector<abi::Parameter> parametersOf(const Function &Kernel) {
  const DataLayout &Layout = Kernel.getDataLayout();
  SmallVector<abi::Parameter> All;
  uint32_t End = 0;
  for (const Argument &Each : Kernel.args()) {
    Type *Ty = Each.hasByValAttr() ? Each.getParamByValType() : Each.getType();
    const Align Alignment =
        Each.hasByValAttr() ? Each.getParamAlign().valueOrOne() : Layout.getABITypeAlign(Ty);
    All.push_back({static_cast<uint32_t>(alignTo(End, Alignment)),
                   static_cast<uint32_t>(Layout.getTypeAllocSize(Ty))});
    End = All.back().Offset + All.back().Bytes;
  }
  return All;
}

uint32_t mostThreadsOf(const Function &Kernel) {
  return std::min<uint64_t>(Kernel.getFnAttributeAsParsedInteger("nvvm.maxntid", abi::MaxThreads),
                            abi::MaxThreads);
}

std::string sourceNameOf(const Function &F) {
  StringRef Name = F.getName();
  Name.consume_front(DevicePrefix);
  return plainNameOf(Name.take_front(Name.find("__intern__")).str());
}

std::optional<unsigned> indexNamed(StringRef Name) {
  if (!Name.consume_front(RegisterPrefix))
    return std::nullopt;
  if (Name == "laneid")
    return LaneIndex;
  const auto [Register, Axis] = Name.split('.');
  const auto First = StringSwitch<std::optional<unsigned>>(Register)
                         .Case("tid", ThreadIndex)
                         .Case("ctaid", BlockIndex)
                         .Case("ntid", BlockSize)
                         .Case("nctaid", GridSize)
                         .Default(std::nullopt);
  if (!First || !is_contained({"x", "y", "z"}, Axis))
    return std::nullopt;
  return *First + (Axis[0] - 'x');
}

} // namespace weft::cuda
