#include "protocol/framing.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp::protocol {
namespace {

constexpr size_t longestHeader = 1024;
constexpr const char* notAHeader = "Expected a Content-Length header; skipping to the next one.";

struct LengthHeader {
  size_t offset = 0;
  size_t value = 0;
};

/// The Content-Length header with which `line` ends, if any.
std::optional<LengthHeader> lengthHeaderEnding(std::string_view line) {
  constexpr std::string_view name = "content-length:";
  const size_t colon = line.find_last_not_of("0123456789 \t\r");
  if (colon == npos || colon + 1 < name.size()) return std::nullopt;
  LengthHeader header{colon + 1 - name.size(), SIZE_MAX};
  if (lowercase(line.substr(header.offset, name.size())) != name) return std::nullopt;
  // A number that overflows leaves the value at its greatest.
  const std::string_view digits = trim(line.substr(colon + 1));
  if (digits.empty() || !std::ranges::all_of(digits, isDigit)) return std::nullopt;
  std::from_chars(digits.data(), digits.data() + digits.size(), header.value);
  return header;
}

bool isHeader(std::string_view line) {
  const auto endOfName = std::ranges::find_if(line, [](char c) { return !isIdentifierChar(c) && c != '-'; });
  return endOfName != line.begin() && endOfName != line.end() && *endOfName == ':';
}

}  // namespace

std::string framed(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n", body.size()).append(body);
}

void FrameReader::feed(std::string_view bytes) {
  // Copying what is left, rather than erasing what was read, gives back the memory of a large message.
  if (consumed_ > 0) std::string(unread()).swap(buffer_);
  consumed_ = 0;
  buffer_.append(bytes);
}

std::optional<Frame> FrameReader::next() {
  while (!inBody_) {
    const std::string_view bytes = unread();
    const size_t end = bytes.find('\n');
    if (end == npos) {
      if (bytes.size() <= 2 * longestHeader) return std::nullopt;
      consume(bytes.size() - longestHeader);
      return fault(FrameKind::Malformed, notAHeader);
    }
    consume(end + 1);
    if (auto problem = readHeaderLine(trim(bytes.substr(0, end)))) return problem;
  }
  return readBody();
}

std::optional<Frame> FrameReader::readHeaderLine(std::string_view line) {
  if (line.empty()) {
    inBody_ = length_.has_value();
    if (!std::exchange(inHeaders_, false) || inBody_) return std::nullopt;
    return fault(FrameKind::Malformed, "A message has no valid Content-Length header, and was skipped.");
  }
  const auto header = lengthHeaderEnding(line);
  if (!header) {
    inHeaders_ = isHeader(line);
    return inHeaders_ ? std::nullopt : fault(FrameKind::Malformed, notAHeader);
  }
  auto problem = header->offset > 0 ? fault(FrameKind::Malformed, notAHeader) : std::nullopt;
  recovering_ = false;
  length_ = header->value;
  return problem;
}

std::optional<Frame> FrameReader::readBody() {
  if (*length_ > limits::messageBytes) {
    return fault(FrameKind::TooLarge,
                 fmt::format("A message is larger than the limit of {}, and was skipped.",
                             readableBytes(limits::messageBytes)));
  }
  const std::string_view body = unread().substr(0, *length_);
  for (size_t end = 0; (end = body.find('\n', searched_)) != npos; searched_ = end + 1) {
    if (const auto header = lengthHeaderEnding(body.substr(0, end))) {
      consume(header->offset);
      return fault(FrameKind::Malformed, "A message is shorter than its Content-Length, and was skipped.");
    }
  }
  searched_ = body.size();
  if (body.size() < *length_) return std::nullopt;
  consume(body.size());
  length_.reset();
  inBody_ = false;
  return Frame{FrameKind::Message, std::string(body)};
}

std::optional<Frame> FrameReader::fault(FrameKind kind, std::string problem) {
  length_.reset();
  inHeaders_ = inBody_ = false;
  if (std::exchange(recovering_, true)) return std::nullopt;
  return Frame{kind, std::move(problem)};
}

void FrameReader::consume(size_t count) {
  consumed_ += count;
  searched_ = 0;
}

}  // namespace oclsp::protocol
