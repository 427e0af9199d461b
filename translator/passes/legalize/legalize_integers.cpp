// Integer promotion and expansion, as in a back end's type legalizer, but always to 64-bit words:
//
//   add i24 %a, %b     =>    and (add i64 %a, %b), 0xFFFFFF
//   add i128 %a, %b    =>    %low = add %a.low, %b.low
//                            %high = add (add %a.high, %b.high), (zext (icmp ult %low, %a.low))
//
// Instructions are visited in reverse post-order, so only a phi can come before its operands. Phis
// get theirs at the end.
#include "passes/legalize/legalize_integers.hpp"

#include "model/ir.hpp"
#include "model/refusal.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr unsigned wordBits = 64;

/// Least significant first. Bits above the integer's width are zero.
using Words = SmallVector<Value*, 2>;

bool isIllegal(const Value* value) {
  return value->getType()->isIntegerTy() &&
         !is_contained({1U, 8U, 16U, 32U, 64U}, value->getType()->getIntegerBitWidth());
}

unsigned widthOf(const Value* value) { return value->getType()->getScalarSizeInBits(); }
unsigned wordCount(const Value* value) { return divideCeil(widthOf(value), wordBits); }

class Legalizer {
public:
  explicit Legalizer(Function& function)
      : builder_(function.getContext()), word_(builder_.getInt64Ty()), zero_(builder_.getInt64(0)) {
  }

  void run(ArrayRef<Instruction*> illegal) {
    for (Instruction* instruction : illegal) {
      builder_.SetInsertPoint(instruction);
      if (isIllegal(instruction)) {
        Words result = truncated(compute(*instruction), instruction);
        words_[instruction] = std::move(result);
      } else if (Value* result = consume(*instruction)) {
        replacements_.emplace_back(instruction, result);
      }
    }
    for (Instruction* instruction : illegal)
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks()))
          for (const auto& [merged, word] : zip(phis_[phi], wordsOf(value)))
            merged->addIncoming(word, block);
    for (const auto& [old, replacement] : replacements_) old->replaceAllUsesWith(replacement);
    for (Instruction* instruction : illegal) instruction->dropAllReferences();
    for (Instruction* instruction : illegal) instruction->eraseFromParent();
  }

private:
  Words wordsOf(Value* value) {
    if (!isIllegal(value)) return {builder_.CreateZExt(value, word_)};
    if (isa<Instruction>(value)) return words_.lookup(value);
    Words words(wordCount(value), zero_);
    if (const auto* constant = dyn_cast<ConstantInt>(value))
      for (unsigned index = 0; index < words.size(); ++index)
        words[index] = builder_.getInt64(constant->getValue().getRawData()[index]);
    else if (!isa<UndefValue>(value))
      throw unexpected(*value);
    return words;
  }

  /// Sign-extended to fill the top word, and then to `count` words.
  Words signedWordsOf(Value* value, unsigned count = 0) {
    Words words = isIllegal(value) ? wordsOf(value) : Words{builder_.CreateSExt(value, word_)};
    if (const unsigned spare = wordCount(value) * wordBits - widthOf(value); isIllegal(value))
      words.back() = builder_.CreateAShr(builder_.CreateShl(words.back(), spare), spare);
    if (count > words.size()) words.resize(count, builder_.CreateAShr(words.back(), wordBits - 1));
    return words;
  }

  Words truncated(Words words, const Value* like) {
    words.resize(wordCount(like), zero_);
    if (const unsigned used = widthOf(like) % wordBits; used != 0 && !isa<PHINode>(like))
      words.back() = builder_.CreateAnd(words.back(), maxUIntN(used));
    return words;
  }

  /// The words of an instruction whose own type is illegal.
  Words compute(Instruction& instruction) {
    const unsigned count = wordCount(&instruction);
    const auto operand = [&](unsigned index) { return wordsOf(instruction.getOperand(index)); };
    Words result;
    switch (instruction.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::Freeze: return operand(0);
    case Instruction::SExt: return signedWordsOf(instruction.getOperand(0), count);
    case Instruction::Add: return add(operand(0), operand(1), false);
    case Instruction::Sub: return add(operand(0), operand(1), true);
    case Instruction::Mul: return multiply(operand(0), operand(1));
    case Instruction::Shl: return shift(operand(0), operand(1)[0], true, zero_);
    case Instruction::LShr: return shift(operand(0), operand(1)[0], false, zero_);
    case Instruction::AShr: {
      result = signedWordsOf(instruction.getOperand(0), count + 1);
      Value* sign = result.pop_back_val();
      return shift(result, operand(1)[0], false, sign);
    }
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      for (const auto& [left, right] : zip(operand(0), operand(1)))
        result.push_back(
            builder_.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, right));
      return result;
    case Instruction::Select:
      for (const auto& [left, right] : zip(operand(1), operand(2)))
        result.push_back(builder_.CreateSelect(instruction.getOperand(0), left, right));
      return result;
    case Instruction::PHI:
      for (unsigned index = 0; index < count; ++index)
        result.push_back(phis_[&instruction].emplace_back(builder_.CreatePHI(word_, 2)));
      return result;
    case Instruction::Load:
      result.resize(count, zero_);
      forEachPiece(instruction, [&](Type* type, Value* place, Align alignment, unsigned bit) {
        Value* piece =
            builder_.CreateZExt(builder_.CreateAlignedLoad(type, place, alignment), word_);
        result[bit / wordBits] =
            builder_.CreateOr(result[bit / wordBits], builder_.CreateShl(piece, bit % wordBits));
      });
      return result;
    default: return {computeInOneWord(instruction)};
    }
  }

  Value* computeInOneWord(Instruction& instruction) {
    const unsigned opcode = instruction.getOpcode();
    if (wordCount(&instruction) != 1) throw unexpected(instruction);
    if (auto* conversion = dyn_cast<CastInst>(&instruction))
      return builder_.CreateCast(conversion->getOpcode(), instruction.getOperand(0), word_);
    if (!instruction.isIntDivRem()) throw unexpected(instruction);
    const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
    return builder_.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(),
                                operandWord(instruction, 0, isSigned),
                                operandWord(instruction, 1, isSigned));
  }

  Value* operandWord(const Instruction& instruction, unsigned index, bool isSigned) {
    Value* value = instruction.getOperand(index);
    if (wordCount(value) != 1) throw unexpected(instruction);
    return (isSigned ? signedWordsOf(value) : wordsOf(value))[0];
  }

  /// The legal result, if there is one, of an instruction with an illegal operand.
  Value* consume(Instruction& instruction) {
    Value* first = instruction.getOperand(0);
    switch (instruction.getOpcode()) {
    case Instruction::Trunc:
    case Instruction::ZExt: return builder_.CreateTrunc(wordsOf(first)[0], instruction.getType());
    case Instruction::SExt:
      return builder_.CreateTrunc(signedWordsOf(first)[0], instruction.getType());
    case Instruction::SIToFP:
      return builder_.CreateSIToFP(operandWord(instruction, 0, true), instruction.getType());
    case Instruction::UIToFP:
      return builder_.CreateUIToFP(operandWord(instruction, 0, false), instruction.getType());
    case Instruction::IntToPtr:
      return builder_.CreateIntToPtr(wordsOf(first)[0], instruction.getType());
    case Instruction::ICmp:
      return compare(cast<ICmpInst>(instruction).getPredicate(), first, instruction.getOperand(1));
    case Instruction::Switch: return rebuildSwitch(cast<SwitchInst>(instruction));
    case Instruction::Store:
      forEachPiece(instruction, [&](Type* type, Value* place, Align alignment, unsigned bit) {
        Value* piece = builder_.CreateLShr(wordsOf(first)[bit / wordBits], bit % wordBits);
        builder_.CreateAlignedStore(builder_.CreateTrunc(piece, type), place, alignment);
      });
      return nullptr;
    default: throw unexpected(instruction);
    }
  }

  void forEachPiece(Instruction& access, function_ref<void(Type*, Value*, Align, unsigned)> move) {
    if (access.isAtomic()) throw unexpected(access);
    const unsigned size = divideCeil(getLoadStoreType(&access)->getIntegerBitWidth(), 8);
    for (unsigned offset = 0; offset < size;) {
      const unsigned piece = std::min(8U, bit_floor(size - offset));
      move(builder_.getIntNTy(8 * piece),
           builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(),
                                               getLoadStorePointerOperand(&access), offset),
           commonAlignment(getLoadStoreAlignment(&access), offset), 8 * offset);
      offset += piece;
    }
  }

  Words add(const Words& left, const Words& right, bool subtracts) {
    const auto opcode = subtracts ? Instruction::Sub : Instruction::Add;
    const auto wrapped = [&](Value* before, Value* after) {
      return subtracts ? builder_.CreateICmpUGT(after, before)
                       : builder_.CreateICmpULT(after, before);
    };
    Words result;
    Value* carry = zero_;
    for (const auto& [first, second] : zip(left, right)) {
      Value* partial = builder_.CreateBinOp(opcode, first, second);
      result.push_back(builder_.CreateBinOp(opcode, partial, carry));
      carry = builder_.CreateZExt(
          builder_.CreateOr(wrapped(first, partial), wrapped(partial, result.back())), word_);
    }
    return result;
  }

  Words multiply(const Words& left, const Words& right) {
    const std::size_t count = left.size();
    Words result(count, zero_);

    for (std::size_t first = 0; first < count; ++first)
      for (std::size_t second = 0; first + second < count; ++second) {
        if (left[first] == zero_ || right[second] == zero_) continue;
        Words product(count, zero_);
        product[first + second] = builder_.CreateMul(left[first], right[second]);
        if (first + second + 1 < count)
          product[first + second + 1] =
              callOpenCl(builder_, "mul_hi", word_, {left[first], right[second]}, Sign::Unsigned);
        result = add(result, product, false);
      }
    return result;
  }

  /// Shifts within words first, and then by whole words. `fill` is what is shifted in: zeros or
  /// sign bits.
  Words shift(Words words, Value* amount, bool isLeft, Value* fill) {
    if (isLeft) std::reverse(words.begin(), words.end());
    const auto away = isLeft ? Instruction::Shl : Instruction::LShr;
    const auto toward = isLeft ? Instruction::LShr : Instruction::Shl;
    Value* bits = builder_.CreateAnd(amount, wordBits - 1);
    Value* rest = builder_.CreateSub(builder_.getInt64(wordBits), bits);
    for (std::size_t index = 0; index < words.size(); ++index) {
      Value* incoming =
          builder_.CreateBinOp(toward, index + 1 < words.size() ? words[index + 1] : fill,
                               builder_.CreateAnd(rest, wordBits - 1));
      words[index] =
          builder_.CreateOr(builder_.CreateBinOp(away, words[index], bits),
                            builder_.CreateSelect(builder_.CreateIsNull(bits), zero_, incoming));
    }
    Value* whole = builder_.CreateLShr(amount, Log2_32(wordBits));
    Words result(words.size(), fill);
    for (std::size_t index = 0; index < words.size(); ++index)
      for (std::size_t from = index; from < words.size(); ++from)
        result[index] =
            builder_.CreateSelect(builder_.CreateICmpEQ(whole, builder_.getInt64(from - index)),
                                  words[from], result[index]);
    if (isLeft) std::reverse(result.begin(), result.end());
    return result;
  }

  /// The highest word that differs decides; only the top word has a sign.
  Value* compare(CmpInst::Predicate predicate, Value* left, Value* right) {
    const bool isSigned = CmpInst::isSigned(predicate);
    const Words first = isSigned ? signedWordsOf(left) : wordsOf(left);
    const Words second = isSigned ? signedWordsOf(right) : wordsOf(right);
    Value* result = nullptr;
    for (std::size_t index = 0; index < first.size(); ++index) {
      const bool isTop = index + 1 == first.size();
      Value* here =
          builder_.CreateICmp(isTop ? predicate : ICmpInst::getUnsignedPredicate(predicate),
                              first[index], second[index]);
      result = result ? builder_.CreateSelect(builder_.CreateICmpEQ(first[index], second[index]),
                                              result, here)
                      : here;
    }
    return result;
  }

  Value* rebuildSwitch(SwitchInst& old) {
    Value* number = builder_.getInt32(old.getNumCases());
    for (const auto& option : old.cases())
      number = builder_.CreateSelect(
          compare(CmpInst::ICMP_EQ, old.getCondition(), option.getCaseValue()),
          builder_.getInt32(option.getCaseIndex()), number);
    SwitchInst* rebuilt = builder_.CreateSwitch(number, old.getDefaultDest());
    for (const auto& option : old.cases())
      rebuilt->addCase(builder_.getInt32(option.getCaseIndex()), option.getCaseSuccessor());
    return nullptr;
  }

  Builder builder_;
  Type* word_;
  Value* zero_;
  DenseMap<const Value*, Words> words_;
  DenseMap<const Value*, SmallVector<PHINode*, 2>> phis_;
  std::vector<std::pair<Instruction*, WeakTrackingVH>> replacements_;
};

} // namespace

bool isTooWideToLegalize(const Instruction& instruction) {
  const auto isWide = [](const Value* value) { return isIllegal(value) && wordCount(value) > 1; };
  const bool needsOneWord =
      instruction.isIntDivRem() ||
      (instruction.isCast() && !isa<TruncInst, ZExtInst, SExtInst, IntToPtrInst>(instruction));
  return needsOneWord && (isWide(&instruction) || isWide(instruction.getOperand(0)));
}

void legalizeIntegers(Function& function) {
  removeUnreachableBlocks(function);
  std::vector<Instruction*> illegal;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block)
      if (isIllegal(&instruction) || any_of(instruction.operand_values(), isIllegal))
        illegal.push_back(&instruction);
  Legalizer(function).run(illegal);
}

} // namespace kiln::translator
