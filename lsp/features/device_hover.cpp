// The part of a hover that the devices in use give.
#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/features/hover.hpp"
#include "lsp/insight/device_cards.hpp"
#include "lsp/insight/kernel_cards.hpp"
#include "lsp/insight/support.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp {
namespace {

// A hover goes out with what is known once these have passed.
constexpr Milliseconds waitForDevices{2000};
constexpr Milliseconds waitForMacro{1000};
constexpr Milliseconds waitForDetails{100};
/// Asking ahead must not compete with the first build of a file.
constexpr Milliseconds delayAfterOpening{500};

struct Word {
  std::string spelling;
  /// In the user's text.
  Span span;
  bool namesKernel = false;
  bool inCondition = false;
};

/// Such as "ifdef". Empty outside directives.
std::string_view directiveAround(const Text& code, size_t offset) {
  const size_t line = code.positionOf(offset, ColumnUnit::Byte).line;
  Lexer lexer(code.slice(code.lineSpan(line)));
  return lexer.next().is("#") ? lexer.next().spelling : "";
}

/// Empty in comments, strings and the names of headers.
std::optional<Word> wordAt(Session& session, const Cursor& cursor) {
  const SourcePtr loaded = session.project().load(cursor.path).file;
  if (!loaded) return std::nullopt;
  const SourceFile& file = *loaded;
  const auto token = tokenNear(file, file.codeOffset(cursor.offset));
  if (!token || token->kind != TokenKind::Identifier) return std::nullopt;
  const std::string_view directive = directiveAround(*file.codeText(), token->span.begin);
  if (directive == "include" || directive == "error" || directive == "warning") return std::nullopt;

  Word word{std::string(token->spelling), file.locate(token->span).span};
  word.inCondition = directive.starts_with("if") || directive == "elif";
  const auto declaresIt = [&](const FunctionShape& shape) {
    return shape.isKernel && shape.name == token->span;
  };
  const auto standsHere = [&](const KernelReport& kernel) {
    return kernel.facts.name == word.spelling && kernel.location.span == word.span;
  };
  word.namesKernel = std::ranges::any_of(file.outline().functions, declaresIt) ||
                     (file.outline().bodyAround(token->span) == nullptr &&
                      std::ranges::any_of(session.checks().kernelsIn(cursor.path), standsHere));
  return word;
}

/// Without the user's own macros, which are not the compiler's to tell.
std::string driverOptionsOf(const Unit& unit) {
  std::vector<std::string> options(unit.options.size());
  std::ranges::transform(unit.options, options.begin(), &DriverOption::text);
  return join(options, " ");
}

ProgramPtr programFor(Session& session, const std::string& path) {
  std::vector<ProgramPtr> programs = session.checks().programsFor(path);
  return programs.empty() ? session.project().configuration().programAlone(path) : programs.front();
}

/// One hover that is waiting for devices, and then for their compilers.
class Inquiry : public std::enable_shared_from_this<Inquiry> {
 public:
  Inquiry(Session& session, std::string path, Word word, std::function<void(HoverPart)> done)
      : session_(session),
        path_(std::move(path)),
        word_(std::move(word)),
        program_(programFor(session, path_)),
        done_(std::move(done)),
        deadline_(session.loop()) {}

  bool answered() const { return !done_; }

  void start() {
    if (auto devices = session_.checks().devicesFor(path_); !devices.empty())
      return found({std::move(devices)});
    deadline_.start(waitForDevices,
                    [this] { answer("Still looking for devices. Hover again in a moment."); });
    session_.devices().select(program_->devices, whileWaiting<DeviceSelection>(
                                                     [this](const auto& selection) { found(selection); }));
  }

 private:
  template <typename Answer>
  std::function<void(const Answer&)> whileWaiting(std::function<void(const Answer&)> handle) {
    return [weak = weak_from_this(), handle = std::move(handle)](const Answer& value) {
      if (const auto self = weak.lock(); self && !self->answered()) handle(value);
    };
  }

  void found(const DeviceSelection& selection) {
    if (selection.devices.empty()) {
      const bool aboutDevice = word_.namesKernel || word_.spelling.ends_with("kernel");
      return answer(aboutDevice ? markdownText(selection.error) : "");
    }
    if (word_.namesKernel) {
      return answer(describeKernel(word_.spelling, session_.checks().kernelsIn(path_), selection.devices,
                                   program_->linkTime));
    }
    const WordKind kind = kindOfWord(word_.spelling);
    deadline_.start(kind == WordKind::Macro ? waitForMacro : waitForDetails, [this] { describe(); });
    for (const DevicePtr& device : selection.devices) askCompiler(device, kind);
    if (kind != WordKind::Capability) return;
    ++awaited_;
    session_.devices().list("", whileWaiting<DeviceListing>([this](const auto& listing) {
                              allDevices_ = listing.devices;
                              arrived();
                            }));
  }

  void askCompiler(const DevicePtr& device, WordKind kind) {
    const Unit& unit = program_->unitFor(path_);
    std::vector<std::string> names{std::string(languageVersionMacro)};
    if (kind != WordKind::Language && word_.spelling != languageVersionMacro) names.push_back(word_.spelling);
    const size_t index = inUse_.size();
    inUse_.push_back({device, requestedVersion(unit)});
    ++awaited_;
    session_.devices().macros(device, driverOptionsOf(unit), std::move(names),
                              whileWaiting<MacroValues>([this, index](const auto& macros) {
                                inUse_[index].macros = macros;
                                arrived();
                              }));
  }

  void arrived() {
    if (--awaited_ == 0) describe();
  }

  void describe() { answer(describeWord({word_.spelling, word_.inCondition, inUse_, allDevices_})); }

  void answer(std::string markdown) {
    deadline_.cancel();
    std::exchange(done_, nullptr)({std::move(markdown), word_.span});
  }

  Session& session_;
  std::string path_;
  Word word_;
  ProgramPtr program_;
  std::function<void(HoverPart)> done_;
  Timer deadline_;
  std::vector<DeviceInUse> inUse_;
  std::vector<DevicePtr> allDevices_;
  size_t awaited_ = 0;
};

class DeviceHovers {
 public:
  explicit DeviceHovers(Session& session) : session_(session), askAhead_(session.loop()) {}

  void hover(const Cursor& cursor, std::function<void(HoverPart)> done) {
    auto word = wordAt(session_, cursor);
    if (!word || (!word->namesKernel && kindOfWord(word->spelling) == WordKind::Plain)) return done({});
    inquiries_.remove_if(std::mem_fn(&Inquiry::answered));
    inquiries_.push_back(std::make_shared<Inquiry>(session_, cursor.path, std::move(*word), std::move(done)));
    inquiries_.back()->start();
  }

  /// Has the compilers tell the standard macros before anybody hovers over one.
  void opened(const std::string& path) {
    askAhead_.start(delayAfterOpening, [this, path] {
      const std::vector<ProgramPtr> programs = session_.checks().programsFor(path);
      if (programs.empty()) return;
      const std::string options = driverOptionsOf(programs.front()->unitFor(path));
      Devices& devices = session_.devices();
      devices.select(programs.front()->devices, [&devices, options](const DeviceSelection& selection) {
        for (const DevicePtr& device : selection.devices) {
          devices.macros(device, options, commonMacros(), [](const MacroValues&) {});
        }
      });
    });
  }

 private:
  static std::vector<std::string> commonMacros() {
    std::vector<std::string> names;
    for (const builtins::Builtin& builtin : builtins::all()) {
      const WordKind kind =
          builtin.kind == builtins::Kind::Function ? WordKind::Plain : kindOfWord(builtin.name);
      if (kind == WordKind::Macro || kind == WordKind::Capability) names.push_back(builtin.name);
    }
    return names;
  }

  Session& session_;
  Timer askAhead_;
  std::list<std::shared_ptr<Inquiry>> inquiries_;
};

void installDeviceHover(Session& session) {
  auto& hovers = session.service<DeviceHovers>();
  addHoverSource(session, HoverRank::Device, std::bind_front(&DeviceHovers::hover, &hovers));
  session.onDocument([&hovers](DocumentEvent event, const std::string& path) {
    if (event == DocumentEvent::Opened) hovers.opened(path);
  });
}

const Registered<Feature> deviceHoverFeature({installDeviceHover});

}  // namespace
}  // namespace oclsp
