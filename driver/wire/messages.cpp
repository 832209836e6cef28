// Each string and number is one attachment, in the order of `fieldsOf`. Nearly any string from a source or a
// driver may be invalid UTF-8, which JSON cannot carry.
#include "driver/wire/messages.hpp"

#include <array>
#include <charconv>
#include <concepts>
#include <deque>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace oclsp::wire {
namespace {

template <typename Value, typename Struct>
concept Is = std::same_as<std::remove_const_t<Value>, Struct>;

// clang-format off
auto fieldsOf(Is<Registration> auto& v) { return std::tie(v.place, v.library, v.problem); }
auto fieldsOf(Is<Hello> auto& v) { return std::tie(v.revision, v.version, v.drivers, v.problem); }
auto fieldsOf(Is<LoadDriver> auto& v) {
  return std::tie(v.library, v.withProperties, v.timeout, v.confine, v.likeHostProgram);
}
auto fieldsOf(Is<Property> auto& v) { return std::tie(v.name, v.value, v.display); }
auto fieldsOf(Is<ListedDevice> auto& v) { return std::tie(v.name, v.properties); }
auto fieldsOf(Is<ListedPlatform> auto& v) { return std::tie(v.name, v.devices); }
auto fieldsOf(Is<DriverLoaded> auto& v) {
  return std::tie(v.platforms, v.problem, v.file, v.withoutLoader, v.unconfined);
}
auto fieldsOf(Is<OpenDevice> auto& v) { return std::tie(v.platform, v.device, v.name, v.warmUp, v.timeout); }
auto fieldsOf(Is<DeviceOpened> auto& v) { return std::tie(v.problem); }
auto fieldsOf(Is<EmbeddedHeader> auto& v) { return std::tie(v.name, v.text); }
auto fieldsOf(Is<UnitSource> auto& v) { return std::tie(v.main, v.headers, v.options); }
auto fieldsOf(Is<BuildRequest> auto& v) {
  return std::tie(v.kind, v.units, v.linkOptions, v.library, v.timeout, v.measureKernels, v.trusted);
}
auto fieldsOf(Is<Build> auto& v) { return std::tie(v.request); }
auto fieldsOf(Is<StepResult> auto& v) { return std::tie(v.status, v.log); }
auto fieldsOf(Is<Compiled> auto& v) { return std::tie(v.result); }
auto fieldsOf(Is<KernelArgument> auto& v) { return std::tie(v.name, v.type, v.addressSpace, v.qualifiers); }
auto fieldsOf(Is<KernelFacts> auto& v) {
  auto& size = v.requiredWorkGroupSize;
  return std::tie(v.name, v.localBytes, v.privateBytes, v.maxWorkGroupSize, v.preferredMultiple,
                  size[0], size[1], size[2], v.argumentCount, v.arguments, v.unmeasured, v.creationStatus);
}
auto fieldsOf(Is<Finished> auto& v) { return std::tie(v.link, v.kernels); }
auto fieldsOf(Is<Built> auto& v) { return std::tie(v.finished, v.elapsed, v.problem, v.worn); }
auto fieldsOf(Is<Died> auto& v) { return std::tie(v.reason, v.cause, v.lastOutput); }
// clang-format on

template <typename Value>
concept Number = std::is_integral_v<Value> || std::is_enum_v<Value>;

/// The message must outlive the writer.
class Writer {
 public:
  std::string packet() const { return encodePacket("null", parts_); }

  void write(const std::string& text) { parts_.emplace_back(text); }
  void write(const TextPtr& text) {
    write(text != nullptr);
    if (text) parts_.push_back(text->view());
  }
  template <typename Count, typename Unit>
  void write(const std::chrono::duration<Count, Unit>& time) {
    write(time.count());
  }
  template <typename Value>
  void write(const std::optional<Value>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  template <typename Value>
  void write(const std::vector<Value>& values) {
    write(values.size());
    for (const Value& value : values) write(value);
  }
  template <typename... Choices>
  void write(const std::variant<Choices...>& value) {
    write(value.index());
    std::visit([this](const auto& choice) { this->write(choice); }, value);
  }
  template <typename Value>
  void write(const Value& value) {
    if constexpr (Number<Value>) {
      write(numbers_.emplace_back(std::to_string(static_cast<int64_t>(value))));
    } else {
      std::apply([this](const auto&... fields) { (this->write(fields), ...); }, fieldsOf(value));
    }
  }

 private:
  std::vector<std::string_view> parts_;
  std::deque<std::string> numbers_;
};

class Reader {
 public:
  explicit Reader(std::vector<std::string> parts) : parts_(std::move(parts)) {}

  bool succeeded() const { return !failed_ && next_ == parts_.size(); }

  void read(std::string& text) {
    failed_ = failed_ || next_ == parts_.size();
    if (!failed_) text = std::move(parts_[next_++]);
  }
  void read(TextPtr& text) {
    if (take<bool>()) text = makeText(take<std::string>());
  }
  template <typename Count, typename Unit>
  void read(std::chrono::duration<Count, Unit>& time) {
    time = std::chrono::duration<Count, Unit>(take<Count>());
  }
  template <typename Value>
  void read(std::optional<Value>& value) {
    if (take<bool>()) value = take<Value>();
  }
  template <typename Value>
  void read(std::vector<Value>& values) {
    for (auto left = take<size_t>(); left > 0 && !failed_; --left) read(values.emplace_back());
  }
  template <typename... Choices>
  void read(std::variant<Choices...>& value) {
    const auto wanted = take<size_t>();
    failed_ = failed_ || wanted >= sizeof...(Choices);
    size_t index = 0;
    ((index++ == wanted ? read(value.template emplace<Choices>()) : void()), ...);
  }
  template <typename Value>
  void read(Value& value) {
    if constexpr (Number<Value>) {
      const auto digits = take<std::string>();
      int64_t number = 0;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) {
        failed_ = true;
      }
      value = static_cast<Value>(number);
    } else {
      std::apply([this](auto&... fields) { (this->read(fields), ...); }, fieldsOf(value));
    }
  }

 private:
  template <typename Value>
  Value take() {
    Value value{};
    read(value);
    return value;
  }

  std::vector<std::string> parts_;
  size_t next_ = 0;
  bool failed_ = false;
};

}  // namespace

std::string encode(const Message& message) {
  Writer writer;
  writer.write(message);
  return writer.packet();
}

std::optional<Message> decode(Packet packet) {
  Reader reader(std::move(packet.attachments));
  Message message;
  reader.read(message);
  const auto* hello = std::get_if<Hello>(&message);
  if (hello != nullptr && hello->revision != revision && !hello->version.empty()) {
    return Hello{hello->revision, hello->version};
  }
  if (!reader.succeeded()) return std::nullopt;
  return message;
}

}  // namespace oclsp::wire
