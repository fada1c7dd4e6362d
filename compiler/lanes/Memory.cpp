// Loads and stores on lanes. None of them touches a byte on behalf of a lane that is off: where the
// machine has no masked form, such a lane is pointed at a scratch variable instead. Only a load
// that all lanes make may also read the gaps between their fields.

#include "lanes/Emitter.h"
#include "plan/Plan.h"
#include "support/Repeat.h"
#include "support/Variables.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

class GroupEmitter {
public:
  GroupEmitter(Emitter &E, const AccessGroup &G)
      : E(E), G(G), Builder(E.Builder), Width(E.Width),
        Pointer(getLoadStorePointerOperand(G.Place)),
        Mask(isStripBufferAccess(*G.Place) ? Constant::getAllOnesValue(E.Mask->getType())
             : G.IsSafeForAll              ? E.CallMask
                                           : E.Mask),
        Element(getLoadStoreType(G.Place)), Alignment(getLoadStoreAlignment(G.Place)),
        Tags(G.Place->getAAMetadata()) {
    if (Element->isPointerTy() && (G.Members.size() > 1 || G.Fields > 1))
      Element = Builder.getInt64Ty();
    for (const AccessGroup::Member &M : G.Members) {
      Tags = Tags.merge(M.I->getAAMetadata());
      Alignment = std::min(Alignment, getLoadStoreAlignment(M.I));
    }
    Alignment = commonAlignment(Alignment, G.ElementBytes);
    if (G.Members.size() > 1 || G.hasGaps())
      Tags.TBAA = Tags.TBAAStruct = nullptr;
  }

  void emit() {
    switch (G.How) {
    case AccessGroup::Kind::Uniform:
      return uniform();
    case AccessGroup::Kind::Private:
      return privateArray();
    case AccessGroup::Kind::Records:
      return records();
    case AccessGroup::Kind::Rows:
      return rows();
    case AccessGroup::Kind::Table:
      return table();
    }
  }

private:
  using Addresses = function_ref<Value *(unsigned Lane)>;

  template <typename Access> Access *tagged(Access *I) {
    I->setAAMetadata(Tags);
    return I;
  }
  Value *stored(const AccessGroup::Member &M) {
    return reinterpret(Builder, E.vector(M.I->getOperand(0)), Element);
  }
  void loaded(const AccessGroup::Member &M, Value *Vector) {
    E.define(*M.I, reinterpret(Builder, Vector, M.I->getType()));
  }
  Value *offsetBy(Value *Address, int64_t Elements) {
    return Elements == 0
               ? Address
               : Builder.CreatePtrAdd(Address, Builder.getInt64(Elements * G.ElementBytes));
  }
  [[nodiscard]] int64_t placedField() const { return G.placed().Field; }

  void uniform() {
    if (!G.isStore()) {
      Value *Scalar = tagged(Builder.CreateAlignedLoad(Element, E.held(Pointer), Alignment));
      return E.define(*G.Place,
                      E.shapeOf(G.Place).isVarying() ? splat(Builder, Scalar, Width) : Scalar);
    }
    Value *Data = G.Place->getOperand(0);
    Value *Last = E.shapeOf(Data).isUniform()
                      ? E.held(Data)
                      : Builder.CreateExtractElement(E.vector(Data), lastOn(Builder, Mask));
    tagged(Builder.CreateAlignedStore(Last, E.held(Pointer), Alignment));
  }

  void privateArray() {
    const AccessGroup::Member &Only = G.Members.front();
    Value *Storage = E.Arrays.at(E.Lanes.Values.interleavedArrayOf(*G.Place));
    auto RowAt = [&](Value *Offset) {
      return Builder.CreatePtrAdd(
          Storage, Builder.CreateMul(Builder.CreatePtrToInt(Offset, Builder.getInt64Ty()),
                                     Builder.getInt64(Width)));
    };
    if (!E.shapeOf(Pointer).isUniform())
      return moveByLane(
          {Only}, [&](unsigned Lane) { return offsetBy(RowAt(E.inLane(Pointer, Lane)), Lane); });
    Value *Row = RowAt(E.held(Pointer));
    Value *Old = Builder.CreateAlignedLoad(widen(Element, Width), Row, Alignment);
    if (G.isStore())
      Builder.CreateAlignedStore(blend(Builder, Mask, stored(Only), Old), Row, Alignment);
    else
      loaded(Only, Old);
  }

  Value *load(Type *Ty, Value *Address, Value *Under) {
    if (isAllOn(Under))
      return tagged(Builder.CreateAlignedLoad(Ty, Address, Alignment));
    Value *Loaded =
        tagged(Builder.CreateMaskedLoad(Ty, Address, Alignment, Under, Constant::getNullValue(Ty)));
    // LLVM 22 folds such a load into an operation under the same mask register, and may later take
    // it out again without its mask. A vector that fills no register gets a mask of its own.
    const bool MayBeFolded = E.Lanes.Target.HasMaskRegisters &&
                             E.Lanes.function().getDataLayout().getTypeSizeInBits(Ty) >= 128;
    return MayBeFolded ? fenced(Builder, Loaded) : Loaded;
  }

  void store(Value *Data, Value *Address, Value *Under) {
    if (isAllOn(Under))
      tagged(Builder.CreateAlignedStore(Data, Address, Alignment));
    else if (E.Lanes.Target.HasMaskRegisters || Mask == E.CallMask)
      tagged(Builder.CreateMaskedStore(Data, Address, Alignment, Under));
    else
      storeUnlessAgreed(Data, Address, Under);
  }

  /// Without mask registers, a masked store can cost ten plain ones. A branch that scalar code
  /// predicts well mostly sends all lanes one way, and then none is needed.
  void storeUnlessAgreed(Value *Data, Value *Address, Value *Under) {
    BasicBlock *All = newBlock(Builder, "store.all");
    BasicBlock *Some = newBlock(Builder, "store.some");
    BasicBlock *Done = newBlock(Builder, "stored");
    Value *Bits = Builder.CreateFreeze(maskBits(Builder, Under));
    SwitchInst *Choice = Builder.CreateSwitch(Bits, Some);
    Choice->addCase(Builder.getInt(APInt::getAllOnes(widthOf(Under))), All);
    Choice->addCase(Builder.getIntN(widthOf(Under), 0), Done);
    Builder.SetInsertPoint(All);
    tagged(Builder.CreateAlignedStore(Data, Address, Alignment));
    Builder.CreateBr(Done);
    Builder.SetInsertPoint(Some);
    tagged(Builder.CreateMaskedStore(Data, Address, Alignment, Under));
    Builder.CreateBr(Done);
    Builder.SetInsertPoint(Done);
  }

  void fieldsByLane() {
    for (const AccessGroup::Member &M : G.Members)
      moveByLane({M}, [&](unsigned Lane) {
        return offsetBy(E.inLane(Pointer, Lane), M.Field - placedField());
      });
  }

  /// A test of bounds leaves all lanes on in nearly every strip.
  void arrayIfAllOn() {
    BasicBlock *All = newBlock(Builder), *Some = newBlock(Builder), *Done = newBlock(Builder);
    Builder.CreateCondBr(Builder.CreateFreeze(Builder.CreateAndReduce(Mask)), All, Some);
    SmallVector<std::pair<Value *, BasicBlock *>, 2> Results;
    for (BasicBlock *Side : {Some, All}) {
      E.enter(Side);
      if (Side == All)
        Mask = Constant::getAllOnesValue(Mask->getType());
      Side == All ? array(E.held(Pointer)) : fieldsByLane();
      if (!G.isStore())
        Results.emplace_back(E.held(G.Place), Builder.GetInsertBlock());
      Builder.CreateBr(Done);
    }
    E.enter(Done);
    if (G.isStore())
      return;
    PHINode *Result = Builder.CreatePHI(Results.front().first->getType(), 2);
    for (auto [Loaded, From] : Results)
      Result->addIncoming(Loaded, From);
    E.define(*G.Place, Result);
  }

  void records() {
    if (!isAllOn(Mask) && !E.Lanes.Target.masksMemory(Builder.getIntNTy(8 * G.movedBytes())))
      return G.Fields == 1 && Mask != E.CallMask ? arrayIfAllOn() : fieldsByLane();
    Value *First = offsetBy(E.held(Pointer), -placedField());
    if (std::abs(G.Fields) == 1)
      return array(First);
    if (G.isPacked())
      return packed(First);
    // One register's worth of records at a time, which the back end shuffles best.
    const unsigned Part =
        std::min(Width, std::max(2U, E.Lanes.Target.RegisterBits / 8 / G.ElementBytes));
    const bool InHalves =
        G.InHalves && isAllOn(Mask) && Part * G.ElementBytes == 32 && !(G.isStore() && G.hasGaps());
    SmallVector<SmallVector<Value *>> Parts(G.Members.size());
    for (unsigned Lane = 0; Lane < Width; Lane += Part) {
      Value *Address = offsetBy(First, Lane * G.Fields);
      if (G.isStore() && InHalves)
        storeHalves(Address, Lane, Part);
      else if (G.isStore())
        storeRecords(Address, Lane, Part);
      else
        for (auto [Pieces, Piece] : zip(Parts, InHalves ? loadHalves(Address, Lane, Part)
                                                        : loadRecords(Address, Lane, Part)))
          Pieces.push_back(Piece);
    }
    if (!G.isStore())
      for (auto [M, Pieces] : zip(G.Members, Parts))
        loaded(M, joined(Pieces));
  }

  Value *joined(ArrayRef<Value *> Pieces) {
    return Pieces.size() == 1 ? Pieces.front() : concatenateVectors(Builder, Pieces);
  }

  void array(Value *First) {
    auto Oriented = [&](Value *V) {
      return G.Fields > 0 || isAllOn(V) ? V : Builder.CreateVectorReverse(V);
    };
    Value *Lowest = offsetBy(First, G.Fields > 0 ? 0 : 1 - static_cast<int64_t>(Width));
    if (G.isStore())
      store(Oriented(stored(G.Members.front())), Lowest, Oriented(Mask));
    else
      loaded(G.Members.front(), Oriented(load(widen(Element, Width), Lowest, Oriented(Mask))));
  }

  void packed(Value *First) {
    Type *Words = widen(Builder.getIntNTy(8 * G.movedBytes()), Width);
    Value *All = G.isStore() ? Constant::getNullValue(Words) : load(Words, First, Mask);
    for (const AccessGroup::Member &M : G.Members) {
      const uint64_t Shift = uint64_t{8} * G.ElementBytes * M.Field;
      if (G.isStore())
        All = Builder.CreateOr(
            Builder.CreateShl(Builder.CreateZExt(Builder.CreateFreeze(stored(M)), Words), Shift),
            All);
      else
        loaded(M, Builder.CreateTrunc(Builder.CreateLShr(All, Shift), widen(Element, Width)));
      if (!G.isStore() && G.movedBytes() == 8)
        E.Fields[M.I] = {All, M.Field};
    }
    if (G.isStore())
      store(All, First, Mask);
  }

  /// In one register's `Piece` of `Count` records from `Lane` on, the elements that are members and
  /// whose lanes are on. The back end would take a longer mask apart bit by bit.
  Value *elementMask(unsigned Lane, unsigned Count, unsigned Piece) {
    SmallVector<int> All(Count * G.Fields, static_cast<int>(Width));
    for (unsigned Record = 0; Record < Count; ++Record)
      for (const AccessGroup::Member &M : G.Members)
        All[(Record * G.Fields) + M.Field] = static_cast<int>(Lane + Record);
    const auto Picks = ArrayRef(All).slice(size_t{Piece} * Count, Count);
    if (isAllOn(Mask) || !E.Lanes.Target.HasMaskRegisters)
      return Builder.CreateShuffleVector(Mask, Constant::getNullValue(Mask->getType()), Picks);
    IntegerType *Word = Builder.getIntNTy(std::max<unsigned>(8 * G.ElementBytes, Count));
    Value *Bits =
        Builder.CreateZExtOrTrunc(Builder.CreateLShr(maskBits(Builder, Mask), Lane), Word);
    const auto Tests = map_to_vector(Picks, [&](unsigned Pick) -> Constant * {
      return ConstantInt::get(Word, Pick == Width ? 0 : uint64_t{1} << (Pick - Lane));
    });
    return Builder.CreateIsNotNull(
        Builder.CreateAnd(splat(Builder, Bits, Picks.size()), ConstantVector::get(Tests)));
  }

  SmallVector<Value *> loadRecords(Value *Address, unsigned Lane, unsigned Count) {
    const auto Fields = static_cast<unsigned>(G.Fields);
    // What follows the last lane's last member need not exist, so the last load starts earlier.
    const unsigned Overhang =
        isAllOn(Mask) && Lane + Count == Width ? Fields - 1 - G.Members.back().Field : 0;
    Value *Whole = nullptr;
    if (!isAllOn(Mask)) {
      Whole = joined(map_to_vector(seq(Fields), [&](unsigned Piece) {
        return load(widen(Element, Count), offsetBy(Address, int64_t{Piece} * Count),
                    elementMask(Lane, Count, Piece));
      }));
    } else if (Overhang == 0) {
      Whole = load(widen(Element, Count * Fields), Address, Mask);
    } else {
      SmallVector<Value *> Pieces;
      for (unsigned Piece = 0; Piece < Fields; ++Piece) {
        const unsigned Start = std::min(Piece * Count, (Count * (Fields - 1)) - Overhang);
        Pieces.push_back(load(widen(Element, Count), offsetBy(Address, Start), Mask));
      }
      Whole = joined(Pieces);
    }
    // An element past the start of the last load is found in that one.
    const unsigned LastStart = (Count * (Fields - 1)) - Overhang;
    return map_to_vector(G.Members, [&](const AccessGroup::Member &M) {
      SmallVector<int> Picks;
      for (unsigned At = M.Field; At < Count * Fields; At += Fields)
        Picks.push_back(static_cast<int>(At >= LastStart ? At + Overhang : At));
      return Builder.CreateShuffleVector(Whole, Picks);
    });
  }

  void storeRecords(Value *Address, unsigned Lane, unsigned Count) {
    SmallVector<Value *> Columns(G.Fields, PoisonValue::get(widen(Element, Count)));
    for (const AccessGroup::Member &M : G.Members)
      Columns[M.Field] = lanesOf(Builder, stored(M), Lane, Count);
    Value *Whole =
        Builder.CreateShuffleVector(joined(Columns), createInterleaveMask(Count, G.Fields));
    if (isAllOn(Mask) && !G.hasGaps())
      return store(Whole, Address, Mask);
    for (unsigned Piece = 0; Piece < G.Fields; ++Piece)
      store(lanesOf(Builder, Whole, Piece * Count, Count),
            offsetBy(Address, int64_t{Piece} * Count), elementMask(Lane, Count, Piece));
  }

  /// `Registers` hold the first half of some records in their low halves and the rest in their high
  /// ones. This is the position, among all their elements, of one field of one record.
  [[nodiscard]] int positionInHalves(unsigned Record, unsigned Field, unsigned Count) const {
    const unsigned Half = Count / 2;
    const unsigned At = (Record % Half * G.Fields) + Field;
    return static_cast<int>((At / Half * Count) + (Record / Half * Half) + (At % Half));
  }

  SmallVector<Value *> loadHalves(Value *Address, unsigned Lane, unsigned Count) {
    const auto Fields = static_cast<unsigned>(G.Fields);
    const unsigned Half = Count / 2;
    // What follows the last lane's last member need not exist, so the last loads start earlier.
    const unsigned End =
        (Count * Fields) - (Lane + Count == Width ? Fields - 1 - G.Members.back().Field : 0);
    auto Piece = [&](unsigned Number) {
      const unsigned Start = std::min(Number * Half, End - Half);
      Value *Loaded = load(widen(Element, Half), offsetBy(Address, Start), Mask);
      SmallVector<int> Picks;
      for (unsigned At = Number * Half; At < (Number + 1) * Half; ++At)
        Picks.push_back(At < End ? static_cast<int>(At - Start) : PoisonMaskElem);
      return Start == Number * Half ? Loaded : Builder.CreateShuffleVector(Loaded, Picks);
    };
    SmallVector<Value *> Registers;
    for (unsigned Number = 0; Number < Fields; ++Number)
      Registers.push_back(fenced(Builder, joined({Piece(Number), Piece(Fields + Number)})));
    if (Fields == Half) {
      const SmallVector<Value *> Columns = transposeSquares(Builder, Registers);
      return map_to_vector(G.Members,
                           [&](const AccessGroup::Member &M) { return Columns[M.Field]; });
    }
    Value *Whole = joined(Registers);
    return map_to_vector(G.Members, [&](const AccessGroup::Member &M) {
      SmallVector<int> Picks;
      for (unsigned Record = 0; Record < Count; ++Record)
        Picks.push_back(positionInHalves(Record, M.Field, Count));
      return Builder.CreateShuffleVector(Whole, Picks);
    });
  }

  void storeHalves(Value *Address, unsigned Lane, unsigned Count) {
    const auto Fields = static_cast<unsigned>(G.Fields);
    const unsigned Half = Count / 2;
    SmallVector<Value *> Registers = map_to_vector(G.Members, [&](const AccessGroup::Member &M) {
      return lanesOf(Builder, stored(M), Lane, Count);
    });
    if (Fields == Half) {
      Registers = transposeSquares(Builder, Registers);
    } else {
      SmallVector<int> Picks(Count * Fields);
      for (unsigned Record = 0; Record < Count; ++Record)
        for (unsigned Field = 0; Field < Fields; ++Field)
          Picks[positionInHalves(Record, Field, Count)] =
              static_cast<int>((Field * Count) + Record);
      Value *Whole = joined(Registers);
      for (unsigned Number = 0; Number < Fields; ++Number)
        Registers[Number] =
            Builder.CreateShuffleVector(Whole, ArrayRef(Picks).slice(Number * Count, Count));
    }
    for (Value *&Register : Registers)
      Register = fenced(Builder, Register);
    for (unsigned Piece = 0; Piece < 2 * Fields; Piece += 2) {
      SmallVector<int, 16> Picks = createSequentialMask(Piece / Fields * Half, Half, 0);
      append_range(Picks, createSequentialMask(Count + ((Piece + 1) / Fields * Half), Half, 0));
      store(Builder.CreateShuffleVector(Registers[Piece % Fields], Registers[(Piece + 1) % Fields],
                                        Picks),
            offsetBy(Address, Piece * Half), Mask);
    }
  }

  void rows() {
    if (G.Members.size() == 1 && isAllOn(Mask) && readsSpacedRecords(*G.Place, E.Lanes))
      return E.define(*G.Place, emitSpacedLoad(E, cast<LoadInst>(*G.Place), [&] {
        rowsByLane();
        return E.held(G.Place);
      }));
    if (G.Members.size() == 1 && !G.isStore() && E.shapeOf(Pointer).isVarying() &&
        E.Lanes.Target.gathers(Element))
      return loaded(G.Members.front(), tagged(Builder.CreateMaskedGather(
                                           widen(Element, Width), E.vector(Pointer), Alignment,
                                           Mask, Constant::getNullValue(widen(Element, Width)))));
    rowsByLane();
  }

  void rowsByLane() {
    for (size_t First = 0; First < G.Members.size(); First += Width)
      moveByLane(ArrayRef(G.Members).drop_front(First).take_front(Width), [&](unsigned Lane) {
        return offsetBy(E.inLane(Pointer, Lane), static_cast<int64_t>(First) - placedField());
      });
  }

  void table() {
    // NOLINTNEXTLINE(*-optional-access)
    E.define(*G.Place, emitLookup(E, *G.InTable, cast<LoadInst>(*G.Place), Mask, [&] {
      rows();
      return E.held(G.Place);
    }));
  }

  /// Each lane moves its consecutive `Members` with one short load or store, in lane order.
  void moveByLane(ArrayRef<AccessGroup::Member> Members, Addresses AddressOf) {
    const unsigned Side = Members.size();
    Type *Row = Side == 1 ? Element : widen(Element, Side);
    Value *Scratch = isAllOn(Mask) ? nullptr : stackVariable(Builder, Row, Align(16));
    Value *Bits = Scratch ? maskBits(Builder, Mask) : nullptr;
    auto Target = [&](unsigned Lane) {
      if (!Scratch)
        return AddressOf(Lane);
      Value *IsOn =
          Builder.CreateIsNotNull(Builder.CreateAnd(Bits, APInt::getOneBitSet(Width, Lane)));
      Value *Chosen = Builder.CreateSelect(IsOn, AddressOf(Lane), Scratch);
      if (auto *Select = dyn_cast<SelectInst>(Chosen))
        Select->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(Builder.getContext(), {}));
      return Chosen;
    };
    if (G.isStore()) {
      const SmallVector<Value *> Rows = transposeSquares(
          Builder, map_to_vector(Members, [&](const AccessGroup::Member &M) { return stored(M); }));
      for (unsigned Lane = 0; Lane < Width; ++Lane) {
        Value *Data = Side == 1 ? Builder.CreateExtractElement(Rows.front(), Lane)
                                : lanesOf(Builder, Rows[Lane % Side], Lane - (Lane % Side), Side);
        tagged(Builder.CreateAlignedStore(Data, Target(Lane), Alignment));
      }
      return;
    }
    SmallVector<SmallVector<Value *>> Pieces(Side);
    for (unsigned Lane = 0; Lane < Width; ++Lane)
      Pieces[Lane % Side].push_back(
          tagged(Builder.CreateAlignedLoad(Row, Target(Lane), Alignment)));
    if (Side == 1) {
      Value *Vector = PoisonValue::get(widen(Element, Width));
      for (auto [Lane, Scalar] : enumerate(Pieces.front()))
        Vector = Builder.CreateInsertElement(Vector, Scalar, Lane);
      return loaded(Members.front(), Vector);
    }
    const SmallVector<Value *> Columns = transposeSquares(
        Builder, map_to_vector(Pieces, [&](ArrayRef<Value *> Rows) { return joined(Rows); }));
    for (auto [M, Column] : zip(Members, Columns))
      loaded(M, Column);
  }

  Emitter &E;
  const AccessGroup &G;
  IRBuilder<> &Builder;
  const unsigned Width;
  Value *Pointer;
  Value *Mask;
  Type *Element;
  Align Alignment;
  AAMDNodes Tags;
};

} // namespace

void emitAccesses(Emitter &E, const AccessGroup &Group) { GroupEmitter(E, Group).emit(); }

} // namespace weft
