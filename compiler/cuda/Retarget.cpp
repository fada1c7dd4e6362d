// The two halves of a file use the same names for different things, and LLVM's linker would merge,
// rename or drop them. So before the link each device function, and each variable that others can
// name, gets a prefix, and what must be found again is made external. After it, those get their own
// linkage back, and each variable replaces the shadow that the host has for it. Device code that
// takes a kernel's address gets that of its record, since the kernel itself will not remain.

#include "cuda/Retarget.h"

#include "cuda/Primitives.h"
#include "cuda/Tables.h"
#include "support/Scratch.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace weft::cuda {
namespace {

constexpr StringLiteral DeviceAttribute = "weft-device", ConstantAttribute = "weft-constant";
constexpr StringLiteral RecordPrefix = "__weft_kernel_";

/// In relocatable code Clang gives a static symbol a suffix that is unique to its file, but refers
/// to some by their plain names too.
void joinStaticTwins(Module &Device) {
  for (GlobalValue &Defined : Device.global_values())
    for (const StringRef Suffix : {"__static__", "__intern__"})
      if (const size_t At = Defined.getName().rfind(Suffix); At != StringRef::npos)
        if (GlobalValue *Twin = Device.getNamedValue(Defined.getName().take_front(At));
            Twin && Twin->isDeclaration() && Twin->getType() == Defined.getType())
          Twin->replaceAllUsesWith(&Defined);
}

void moveToGenericMemory(GlobalVariable &Old) {
  Module &M = *Old.getParent();
  const bool IsShared = Old.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
  const bool IsDynamic = IsShared && Old.isDeclaration();
  GlobalVariable *New = IsDynamic ? M.getNamedGlobal(DynamicSharedName) : nullptr;
  if (!New) {
    New = new GlobalVariable(M, Old.getValueType(), Old.isConstant(), Old.getLinkage(),
                             Old.hasInitializer() ? Old.getInitializer() : nullptr, "", nullptr,
                             GlobalValue::NotThreadLocal, 0);
    New->copyAttributesFrom(&Old);
    New->takeName(&Old);
  }
  if (IsDynamic) {
    New->setName(DynamicSharedName);
    New->setAlignment(Align(abi::Alignment));
  }
  if (IsShared)
    markShared(*New);
  if (Old.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST)
    New->addAttribute(ConstantAttribute);
  if (Old.isExternallyInitialized() || Old.isDeclaration())
    New->setConstant(false);
  Old.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(New, Old.getType()));
  Old.eraseFromParent();
}

void takeHostAttributes(Function &F, const Function *Model) {
  for (const StringRef Name : {"target-cpu", "target-features", "tune-cpu", "prefer-vector-width",
                               "frame-pointer", "denormal-fp-math-f32"}) {
    F.removeFnAttr(Name);
    if (Model && Model->hasFnAttribute(Name))
      F.addFnAttr(Model->getFnAttribute(Name));
  }
  F.removeFnAttr(Attribute::OptimizeNone);
  F.setCallingConv(CallingConv::C);
  F.setUWTableKind(UWTableKind::Async);
  F.addFnAttr(DeviceAttribute);
  markMadeByWeft(F);
}

class Retargeter {
public:
  Retargeter(Module &Device, Module &Host, bool Relocatable)
      : Device(Device), Host(Host), Relocatable(Relocatable), Shadows(takeShadows(Host)) {}

  void prepare() {
    removeFromUsedLists(Device, [](Constant *) { return true; });
    for (NamedMDNode &Each : make_early_inc_range(Device.named_metadata()))
      if (Each.getName() != "llvm.dbg.cu")
        Each.eraseFromParent();
    Device.setTargetTriple(Host.getTargetTriple());
    Device.setDataLayout(Host.getDataLayout());
    joinStaticTwins(Device);
    for (GlobalObject &Each : Device.global_objects())
      Each.setComdat(nullptr);
    for (GlobalVariable &Each : make_early_inc_range(Device.globals()))
      if (Each.getAddressSpace() != 0)
        moveToGenericMemory(Each);
    for (Function *F : SmallVector<Function *>(make_pointer_range(Device)))
      prepareFunction(*F);
    for (GlobalVariable &Each : Device.globals())
      prepareVariable(Each);
  }

  /// After the link, which keeps the names of all that is not local.
  DeviceCode finish() {
    DeviceCode Code;
    for (const auto &[Name, IsLaunched] : Kernels) {
      DeviceKernel &Made = Code.Kernels.emplace_back();
      Made.Body = Host.getFunction((DevicePrefix + Name).str());
      Made.Record = Host.getNamedGlobal((RecordPrefix + Name).str());
      Made.IsLaunchedByDevice = IsLaunched;
      if (const Shadow *Own = shadowOf(Name))
        Made.Stub = cast<Function>(Own->Symbol);
    }
    for (const Shadow &Each : Shadows)
      if (GlobalVariable *Real = Host.getNamedGlobal((DevicePrefix + Each.Name).str()))
        unite(*Real, Each, Code);
    for (const auto &[Name, Linkage] : Linkages)
      if (GlobalValue *Symbol = Host.getNamedValue(Name))
        settle(*Symbol, Linkage);
    return Code;
  }

private:
  [[nodiscard]] const Shadow *shadowOf(StringRef Name) const {
    const auto Found = find_if(Shadows, [&](const Shadow &Each) { return Each.Name == Name; });
    return Found == Shadows.end() ? nullptr : &*Found;
  }

  /// Keeps the symbol and its name through the link.
  void hold(GlobalValue &Symbol, GlobalValue::LinkageTypes Afterwards) {
    Linkages.emplace_back(Symbol.getName(),
                          Relocatable ? Afterwards : GlobalValue::InternalLinkage);
    Symbol.setLinkage(GlobalValue::ExternalLinkage);
  }

  void settle(GlobalValue &Symbol, GlobalValue::LinkageTypes Linkage) {
    Symbol.setLinkage(Linkage);
    if (!Symbol.hasLocalLinkage() && Host.getPICLevel() != PICLevel::NotPIC &&
        Host.getPIELevel() == PIELevel::Default)
      Symbol.setDSOLocal(false);
  }

  [[nodiscard]] bool isHostFunction(const Function &F) const {
    constexpr std::array<StringRef, 15> UnknownToLlvm{"__cxa_pure_virtual",
                                                      "lgamma_r",
                                                      "lgammaf_r",
                                                      "j0",
                                                      "j0f",
                                                      "j1",
                                                      "j1f",
                                                      "jn",
                                                      "jnf",
                                                      "y0",
                                                      "y0f",
                                                      "y1",
                                                      "y1f",
                                                      "yn",
                                                      "ynf"};
    LibFunc Which{};
    return F.isDeclaration() &&
           (F.isIntrinsic() || F.getName().starts_with("weft.") ||
            F.getName().starts_with("weft_cuda_") || Library.getLibFunc(F.getName(), Which) ||
            is_contained(UnknownToLlvm, F.getName()));
  }

  void prepareKernel(Function &F) {
    auto *Record =
        new GlobalVariable(Device, kernelRecordType(F.getContext()), false,
                           GlobalValue::ExternalLinkage, nullptr, RecordPrefix + F.getName());
    F.removeDeadConstantUsers();
    const bool IsLaunched = !F.use_empty();
    F.replaceAllUsesWith(Record);
    if (F.isDeclaration())
      return;
    Kernels.emplace_back(F.getName(), IsLaunched);
    Record->setInitializer(Constant::getNullValue(Record->getValueType()));
    hold(*Record, F.getLinkage());
  }

  void prepareFunction(Function &F) {
    if (F.isDeclaration())
      F.setDSOLocal(false);
    if (isHostFunction(F)) {
      F.removeFnAttr("target-cpu");
      F.removeFnAttr("target-features");
      if (!F.isIntrinsic() && !F.getName().starts_with("weft."))
        F.setNotConvergent();
      return;
    }
    const bool IsKernel = F.getCallingConv() == CallingConv::PTX_Kernel;
    if (IsKernel)
      prepareKernel(F);
    takeHostAttributes(F, Model);
    F.setName(DevicePrefix + F.getName());
    if (F.isDeclaration())
      return;
    if (IsKernel)
      F.setLinkage(GlobalValue::ExternalLinkage);
    else if (Relocatable && !F.isDiscardableIfUnused())
      hold(F, F.getLinkage());
    else
      F.setLinkage(GlobalValue::InternalLinkage);
  }

  void prepareVariable(GlobalVariable &Variable) {
    if (Variable.isDeclaration())
      Variable.setDSOLocal(false);
    if (Variable.isDeclaration() || Variable.getName().starts_with(RecordPrefix))
      return;
    const bool HasShadow = shadowOf(Variable.getName());
    if (!HasShadow && (Variable.hasLocalLinkage() || isShared(Variable) || Variable.isConstant())) {
      if (!Variable.hasLocalLinkage())
        Variable.setLinkage(GlobalValue::InternalLinkage);
      return;
    }
    Variable.setName(DevicePrefix + Variable.getName());
    if (HasShadow)
      Variable.setLinkage(GlobalValue::ExternalLinkage);
    else
      hold(Variable, Variable.getLinkage());
  }

  void unite(GlobalVariable &Real, const Shadow &Stand, DeviceCode &Code) {
    auto &Symbol = cast<GlobalVariable>(*Stand.Symbol);
    if (Stand.What == Shadow::Texture) {
      Real.replaceAllUsesWith(&Symbol);
      Real.eraseFromParent();
      if (!Relocatable)
        Symbol.setLinkage(GlobalValue::InternalLinkage);
      return;
    }
    Real.setAlignment(std::max(Real.getAlign().valueOrOne(), Symbol.getAlign().valueOrOne()));
    Real.setExternallyInitialized(!Real.isConstant());
    Real.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    Real.takeName(&Symbol);
    SmallVector<DIGlobalVariableExpression *> Descriptions;
    Symbol.getDebugInfo(Descriptions);
    for (DIGlobalVariableExpression *Each : Descriptions)
      Real.addDebugInfo(Each);
    settle(Real, Relocatable ? Symbol.getLinkage() : GlobalValue::InternalLinkage);
    Symbol.replaceAllUsesWith(&Real);
    Symbol.eraseFromParent();
    Code.Variables.emplace_back(&Real, Stand.Name);
  }

  [[nodiscard]] const Function *findModel() const {
    for (const Shadow &Each : Shadows)
      if (Each.What == Shadow::Kernel)
        return cast<Function>(Each.Symbol);
    return nullptr;
  }

  Module &Device, &Host;
  const bool Relocatable;
  const std::vector<Shadow> Shadows;
  /// A function with the processor's attributes and no others.
  const Function *const Model = findModel();
  const TargetLibraryInfoImpl Library{Host.getTargetTriple()};
  std::vector<std::pair<std::string, bool>> Kernels;
  std::vector<std::pair<std::string, GlobalValue::LinkageTypes>> Linkages;
};

} // namespace

bool isDeviceFunction(const Function &F) { return F.hasFnAttribute(DeviceAttribute); }

bool isConstantMemory(const Value &V) {
  return isa<GlobalVariable>(V) && cast<GlobalVariable>(V).hasAttribute(ConstantAttribute);
}

std::optional<DeviceCode> retarget(std::unique_ptr<Module> Device, Module &Host, bool Relocatable) {
  Retargeter Steps(*Device, Host, Relocatable);
  Steps.prepare();
  if (Linker::linkModules(Host, std::move(Device)))
    return std::nullopt;
  return Steps.finish();
}

} // namespace weft::cuda
