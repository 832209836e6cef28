// The base protocol: each message is a block of headers and a body of Content-Length bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oclsp::protocol {

std::string framed(std::string_view body);

enum class FrameKind { Message, Malformed, TooLarge };

struct Frame {
  FrameKind kind = FrameKind::Message;
  /// The body, or a sentence on what was wrong.
  std::string text;
};

/// Cuts a stream into frames. After a fault, which it reports once, it goes on at the next line that ends in
/// a Content-Length header. No body can hold such a line, because a JSON string has no raw line ending.
class FrameReader {
 public:
  void feed(std::string_view bytes);
  /// Call it until it gives nothing before feeding again, which bounds what is held.
  std::optional<Frame> next();

 private:
  std::optional<Frame> readHeaderLine(std::string_view line);
  std::optional<Frame> readBody();
  std::optional<Frame> fault(FrameKind kind, std::string problem);
  std::string_view unread() const { return std::string_view(buffer_).substr(consumed_); }
  void consume(size_t count);

  std::string buffer_;
  size_t consumed_ = 0;
  /// How much of the unread body is known to hold no header.
  size_t searched_ = 0;
  std::optional<size_t> length_;
  bool inHeaders_ = false;
  bool inBody_ = false;
  bool recovering_ = false;
};

}  // namespace oclsp::protocol
