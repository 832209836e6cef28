#include "driver/worker/bitstream.hpp"

#include <algorithm>
#include <map>

namespace oclsp {
namespace {

struct MalformedBitstream : std::exception {};

/// One operand of an abbreviation. The numbers are the format's own.
struct AbbreviatedOperand {
  enum class Encoding { Literal = 0, Fixed = 1, Variable = 2, Array = 3, Char6 = 4, Blob = 5 };
  Encoding encoding = Encoding::Literal;
  /// The literal, or the width in bits.
  uint64_t value = 0;
};

using Abbreviation = std::vector<AbbreviatedOperand>;

class BitstreamReader {
 public:
  explicit BitstreamReader(std::string_view bytes) : bytes_(bytes), bit_(bitcodeMagic.size() * 8) {}

  /// Throws a `MalformedBitstream`.
  void read(const std::function<bool(const BitcodeRecord&)>& visit) {
    enum : uint64_t { EndBlock, EnterBlock, DefineAbbreviation, FullRecord, FirstAbbreviation };
    constexpr uint64_t blockInfo = 0;
    constexpr uint64_t chooseBlock = 1;
    uint64_t described = 0;
    for (std::vector<Block> blocks(1);;) {
      Block& block = blocks.back();
      const uint64_t id = fixed(block.idWidth);
      if (id == EndBlock) {
        require(blocks.size() > 1);
        blocks.pop_back();
        align();
      } else if (id == EnterBlock) {
        blocks.push_back(enterBlock());
      } else if (id == DefineAbbreviation) {
        (block.id == blockInfo ? shared_[described] : block.abbreviations).push_back(abbreviation());
      } else {
        require(id == FullRecord || id - FirstAbbreviation < block.abbreviations.size());
        record_.block = block.id;
        record_.operands.clear();
        record_.blob = {};
        id == FullRecord ? readFull() : readAbbreviated(block.abbreviations[id - FirstAbbreviation]);
        if (block.id == blockInfo && record_.code == chooseBlock && !record_.operands.empty())
          described = record_.operands.front();
        if (!visit(record_)) return;
      }
    }
  }

 private:
  using Encoding = AbbreviatedOperand::Encoding;

  struct Block {
    uint64_t id = UINT64_MAX;
    uint64_t idWidth = 2;
    std::vector<Abbreviation> abbreviations;
  };

  static void require(bool holds) {
    if (!holds) throw MalformedBitstream();
  }

  size_t bitsLeft() const { return bytes_.size() * 8 - std::min(bit_, bytes_.size() * 8); }
  void align() { bit_ = (bit_ + 31) / 32 * 32; }

  uint64_t fixed(uint64_t width) {
    require(width <= 32 && width <= bitsLeft());
    uint64_t window = 0;
    for (size_t byte = (bit_ + width + 7) / 8; width > 0 && byte > bit_ / 8; --byte)
      window = window << 8U | static_cast<unsigned char>(bytes_[byte - 1]);
    window >>= bit_ % 8;
    bit_ += width;
    return window & ((uint64_t{1} << width) - 1);
  }

  /// Reads chunks of `width` bits. The highest bit of each says that another follows.
  uint64_t variable(uint64_t width) {
    if (width == 0) return 0;
    require(width > 1 && width <= 32);
    const uint64_t more = uint64_t{1} << (width - 1);
    uint64_t value = 0;
    for (uint64_t shift = 0;; shift += width - 1) {
      require(shift < 64);
      const uint64_t chunk = fixed(width);
      value |= (chunk & ~more) << shift;
      if ((chunk & more) == 0) return value;
    }
  }

  /// The number of items that follow.
  uint64_t count(uint64_t width) {
    const uint64_t items = variable(width);
    require(items <= bitsLeft());
    return items;
  }

  Block enterBlock() {
    const uint64_t id = variable(8);
    const uint64_t idWidth = variable(4);
    align();
    // The length of the block.
    fixed(32);
    return {id, idWidth, shared_[id]};
  }

  Abbreviation abbreviation() {
    Abbreviation operands(count(5));
    for (AbbreviatedOperand& operand : operands) {
      if (fixed(1) == 1) {
        operand.value = variable(8);
        continue;
      }
      operand.encoding = static_cast<Encoding>(fixed(3));
      require(operand.encoding > Encoding::Literal && operand.encoding <= Encoding::Blob);
      if (operand.encoding <= Encoding::Variable) operand.value = variable(5);
    }
    return operands;
  }

  uint64_t scalar(const AbbreviatedOperand& operand) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (operand.encoding == Encoding::Literal) return operand.value;
    if (operand.encoding == Encoding::Fixed) return fixed(operand.value);
    if (operand.encoding == Encoding::Variable) return variable(operand.value);
    require(operand.encoding == Encoding::Char6);
    return static_cast<unsigned char>(letters[fixed(6)]);
  }

  void readFull() {
    record_.code = variable(6);
    for (uint64_t left = count(6); left > 0; --left) record_.operands.push_back(variable(6));
  }

  void readAbbreviated(const Abbreviation& operands) {
    require(!operands.empty());
    record_.code = scalar(operands.front());
    for (size_t index = 1; index < operands.size(); ++index) {
      if (operands[index].encoding == Encoding::Array) {
        // The next operand describes the items.
        require(++index < operands.size());
        for (uint64_t left = count(6); left > 0; --left) record_.operands.push_back(scalar(operands[index]));
      } else if (operands[index].encoding == Encoding::Blob) {
        const uint64_t size = count(6);
        align();
        require(size > 0 ? size * 8 <= bitsLeft() : bit_ <= bytes_.size() * 8);
        record_.blob = bytes_.substr(bit_ / 8, size);
        bit_ += size * 8;
        align();
      } else {
        record_.operands.push_back(scalar(operands[index]));
      }
    }
  }

  std::string_view bytes_;
  size_t bit_;
  /// The abbreviations that every block of an id starts with.
  std::map<uint64_t, std::vector<Abbreviation>> shared_;
  BitcodeRecord record_;
};

}  // namespace

bool readBitstream(std::string_view bytes, const std::function<bool(const BitcodeRecord&)>& visit) try {
  BitstreamReader(bytes).read(visit);
  return true;
} catch (const MalformedBitstream&) {
  return false;
}

}  // namespace oclsp
