#include "lsp/ide/hover/device_hover.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/requirements/support.hpp"
#include "lsp/ide/devices/device_cards.hpp"
#include "lsp/ide/devices/kernel_cards.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {
namespace {

// A hover goes out with what is known once these have passed.
constexpr Milliseconds waitForDevices{2000};
constexpr Milliseconds waitForMacro{1000};
constexpr Milliseconds waitForDetails{100};
/// Asking ahead must not compete with the first build of a file.
constexpr Milliseconds delayAfterOpening{500};

struct HoveredWord {
  Location location;
  bool namesKernel = false;
  bool inCondition = false;
};

/// Empty in comments, strings, messages and the names of headers.
std::optional<HoveredWord> wordAt(const LiveChecks& checks, const Cursor& cursor) {
  const SourceFile& file = *cursor.file;
  const TokenRef token = cursor.token();
  const Directive* directive = file.tokens().directiveAt(token.span.begin);
  const DirectiveKind kind = directive != nullptr ? directive->kind : DirectiveKind::Other;
  if (token.kind != TokenKind::Identifier || kind == DirectiveKind::Include || kind == DirectiveKind::Message)
    return std::nullopt;

  const Location location = file.locate(token.span);
  const auto declaresIt = [&](const FunctionShape& shape) {
    return shape.isKernel && shape.name == token.span;
  };
  const auto standsHere = [&](const KernelReport& kernel) {
    return token.is(kernel.facts.name) && kernel.location.span == location.span;
  };
  const bool namesKernel = std::ranges::any_of(file.outline().functions, declaresIt) ||
                           (file.outline().bodyAround(token.span) == nullptr &&
                            std::ranges::any_of(checks.kernelsIn(file.id()), standsHere));
  return HoveredWord{location, namesKernel, opensConditional(kind) || kind == DirectiveKind::ElseIf};
}

std::vector<std::string> standardMacroNames() {
  std::vector<std::string> names;
  for (const builtins::Builtin& builtin : builtins::all()) {
    const WordKind kind =
        builtin.kind == builtins::Kind::Function ? WordKind::Plain : kindOfWord(builtin.name);
    if (kind == WordKind::Macro || kind == WordKind::Capability) names.push_back(builtin.name);
  }
  return names;
}

}  // namespace

/// One hover that is waiting for devices, and then for their compilers.
class DeviceHover::DeviceQuestion : public std::enable_shared_from_this<DeviceQuestion> {
 public:
  DeviceQuestion(DeviceHover& owner, HoveredWord word, Responder<HoverText> done)
      : owner_(owner), word_(std::move(word)), done_(std::move(done.respond)), deadline_(owner.loop_) {}

  bool answered() const { return !done_; }

  void start() {
    const SourceId& source = word_.location.source;
    const std::vector<ProgramPtr> programs = owner_.checks_.programsFor(source);
    program_ = programs.empty() ? owner_.project_.configuration().programAlone(source) : programs.front();
    if (auto devices = owner_.checks_.devicesFor(source); !devices.empty())
      return found({std::move(devices)});
    deadline_.start(waitForDevices,
                    [this] { answer("Still looking for devices. Hover again in a moment."); });
    owner_.compiler_.select(program_->devices, whileWaiting<DeviceSelection>(
                                                   [this](const auto& selection) { found(selection); }));
  }

 private:
  template <typename Value>
  std::function<void(const Value&)> whileWaiting(std::function<void(const Value&)> handle) {
    return [weak = weak_from_this(), handle = std::move(handle)](const Value& value) {
      if (const auto self = weak.lock(); self && !self->answered()) handle(value);
    };
  }

  void found(const DeviceSelection& selection) {
    const std::string_view word = word_.location.spelling();
    if (selection.devices.empty())
      return answer(word_.namesKernel || word.ends_with("kernel") ? markdownText(selection.error) : "");
    if (word_.namesKernel) {
      return answer(describeKernel(word, owner_.checks_.kernelsIn(word_.location.source), selection.devices,
                                   program_->linkTime));
    }
    const WordKind kind = kindOfWord(word);
    deadline_.start(kind == WordKind::Macro ? waitForMacro : waitForDetails, [this] { describe(); });
    awaited_ = selection.devices.size() + (kind == WordKind::Capability ? 1 : 0);

    const Unit& unit = program_->unitFor(word_.location.source);
    std::vector<std::string> names{std::string(languageVersionMacro)};
    if (kind != WordKind::Language && word != languageVersionMacro) names.emplace_back(word);
    for (const DevicePtr& device : selection.devices) {
      // The user's own macros are left out of the options, so that only the compiler's are shown.
      owner_.compiler_.macros(device, joinOptions(unit.options), names,
                              whileWaiting<MacroValues>([this, index = inUse_.size()](const auto& macros) {
                                inUse_[index].macros = macros;
                                arrived();
                              }));
      inUse_.push_back({device, requestedVersion(unit)});
    }
    if (kind != WordKind::Capability) return;
    owner_.compiler_.list("", whileWaiting<DeviceListing>([this](const auto& listing) {
                            allDevices_ = listing.devices;
                            arrived();
                          }));
  }

  void arrived() {
    if (--awaited_ == 0) describe();
  }

  void describe() {
    answer(describeWord({word_.location.spelling(), word_.inCondition, inUse_, allDevices_}));
  }

  void answer(std::string markdown) {
    deadline_.cancel();
    std::exchange(done_, nullptr)({std::move(markdown), word_.location.span});
  }

  DeviceHover& owner_;
  HoveredWord word_;
  ProgramPtr program_;
  std::function<void(HoverText)> done_;
  Timer deadline_;
  std::vector<DeviceInUse> inUse_;
  std::vector<DevicePtr> allDevices_;
  size_t awaited_ = 0;
};

void DeviceHover::hover(const Cursor& cursor, const Responder<HoverText>& done) {
  const std::optional<HoveredWord> word = wordAt(checks_, cursor);
  if (!word || (!word->namesKernel && kindOfWord(word->location.spelling()) == WordKind::Plain)) return;
  questions_.remove_if(std::mem_fn(&DeviceQuestion::answered));
  questions_.emplace_back(std::make_shared<DeviceQuestion>(*this, *word, done))->start();
}

void DeviceHover::opened(const SourceId& source) {
  askAhead_.start(delayAfterOpening, [this, source] {
    const std::vector<ProgramPtr> programs = checks_.programsFor(source);
    if (programs.empty()) return;
    const std::string options = joinOptions(programs.front()->unitFor(source).options);
    compiler_.select(programs.front()->devices,
                     [&compiler = compiler_, options](const DeviceSelection& found) {
                       for (const DevicePtr& device : found.devices)
                         compiler.macros(device, options, standardMacroNames(), [](const MacroValues&) {});
                     });
  });
}

}  // namespace oclsp::ide
