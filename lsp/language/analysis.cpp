#include "lsp/language/analysis.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <utility>

#include "base/strings.hpp"
#include "lsp/language/completer.hpp"
#include "lsp/language/doc_comment.hpp"
#include "lsp/language/excerpt.hpp"
#include "lsp/language/reader.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp::language {
namespace {

constexpr size_t surveysKept = 12;
constexpr Milliseconds reviewDelay{500};

/// The generated files that have text of `path`.
std::vector<uint32_t> filesFrom(const Assembly& assembly, const std::string& path) {
  const SourceFile* source = assembly.fileAt(path);
  const std::optional<GeneratedPosition> start =
      source != nullptr ? assembly.map.toGenerated(path, 0) : std::nullopt;
  if (!start) return {};
  return {static_cast<uint32_t>(start->file)};
}

const FunctionShape* functionAt(const SourceFile& file, size_t offset) {
  const std::vector<FunctionShape>& functions = file.outline().functions;
  const auto found =
      std::ranges::find_if(functions, [offset](const auto& f) { return f.extent.contains(offset); });
  return found != functions.end() ? &*found : nullptr;
}

std::vector<Signature> signaturesIn(const Survey& survey, const std::string& name) {
  std::vector<Signature> signatures;
  for (const Symbol& symbol : survey.findings().symbols) {
    if (symbol.name != name || symbol.signature.label.empty()) continue;
    if (std::ranges::find(signatures, symbol.signature.label, &Signature::label) != signatures.end())
      continue;
    signatures.push_back(symbol.signature);
    signatures.back().documentation = documentationOf(survey, symbol);
  }
  return signatures;
}

}  // namespace

struct Analysis::State : std::enable_shared_from_this<State> {
  /// A survey that is under way, for as long as somebody waits for it.
  struct Flight {
    std::vector<Done<SurveyPtr>> waiting;
    Ticket work;
  };

  /// The latest survey of a file, and what it depends on besides its texts.
  struct Kept {
    std::string path;
    SurveyPtr survey;
    ProgramPtr program;
  };

  State(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks, Listener listener)
      : loop(loop),
        project(project),
        checks(checks),
        listener(std::move(listener)),
        reader(loop, project, devices, checks, this->listener.notice),
        reviewTimer(loop) {}

  /// Tasks refer to the state, so it owns them, and a ticket only stands for one.
  template <typename Result>
  Ticket run(Task<Result> task, Done<Result> done) {
    const size_t id = ++lastTask;
    tasks[id] = std::move(task).start(loop, std::move(done));
    return {this, [weak = weak_from_this(), id](void*) {
              if (const auto alive = weak.lock()) const auto released = alive->tasks.extract(id);
            }};
  }

  bool isCurrent(const Kept& kept) const {
    return hasSameSetting(kept) && reader.isCurrent(kept.survey->assembly());
  }

  bool hasSameSetting(const Kept& kept) const {
    const std::vector<ProgramPtr> programs = checks.programsFor(kept.path);
    const std::vector<DevicePtr> devices = checks.devicesFor(kept.path);
    const DevicePtr& device = kept.survey->device();
    if (!programs.empty() && programs.front() != kept.program && *programs.front() != *kept.program)
      return false;
    return devices.empty() || !device || devices.front()->address == device->address;
  }

  SurveyPtr currentSurvey(const std::string& path) {
    const auto found = std::ranges::find(surveys, path, &Kept::path);
    if (found == surveys.end() || !isCurrent(*found)) return nullptr;
    surveys.splice(surveys.begin(), surveys, found);
    return found->survey;
  }

  Task<SurveyPtr> surveyAfresh(std::string path) {
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    const size_t began = forgettings;
    const auto elsewhere = [&path](const SourceFile& file, const FunctionShape&) {
      return file.path() != path;
    };
    Assembly abridged = withoutBodies(*subject.assembly, elsewhere, "");
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::File);
    inquiry.question.focus = filesFrom(abridged, path);
    auto surveying = reader.survey(subject, std::move(abridged), std::move(inquiry));
    SurveyPtr survey = co_await surveying;
    if (survey && began == forgettings && survey->assembly().fileAt(path) != nullptr) {
      surveys.remove_if([&path](const Kept& kept) { return kept.path == path; });
      surveys.push_front({path, survey, subject.program});
      if (surveys.size() > surveysKept) surveys.pop_back();
    }
    co_return survey;
  }

  Ticket joinFlight(const std::string& path, Done<SurveyPtr> done) {
    std::shared_ptr<Flight> flight = flights[path].lock();
    if (!flight || flight->waiting.empty()) {
      flights[path] = flight = std::make_shared<Flight>();
      flight->work =
          run<SurveyPtr>(surveyAfresh(path), [weak = std::weak_ptr(flight)](const SurveyPtr& survey) {
            for (const Done<SurveyPtr>& waiter : std::exchange(weak.lock()->waiting, {})) waiter(survey);
          });
    }
    flight->waiting.push_back(std::move(done));
    return flight;
  }

  Task<SurveyPtr> survey(std::string path) {
    if (SurveyPtr current = currentSurvey(path)) co_return current;
    Callback<SurveyPtr> flight([&](Done<SurveyPtr> done) { return joinFlight(path, std::move(done)); });
    co_return co_await flight;
  }

  /// Has all of `path` surveyed once typing pauses.
  void catchUpLater(const std::string& path) {
    glancedAt = path;
    if (!reviewTimer.pending()) reviewSoon();
  }

  Task<NameAt> nameAt(std::string path, SourcePtr file, size_t offset) {
    if (!file) co_return NameAt{};
    const auto kept = std::ranges::find(surveys, path, &Kept::path);
    if (kept != surveys.end() && hasSameSetting(*kept) && reader.isCurrent(kept->survey->assembly(), path)) {
      if (!sameText(kept->survey->assembly().textOf(path), file->text())) catchUpLater(path);
      if (std::optional<NameAt> known = lookUpName(kept->survey, *file, offset)) co_return *known;
    }
    auto surveying = surveyAt(path, offset);
    const SurveyPtr survey = co_await surveying;
    if (!survey || !sameText(survey->assembly().textOf(path), file->text())) co_return NameAt{};
    co_return lookUpName(survey, *file, offset).value_or(NameAt{});
  }

  /// Covers at least the function at `offset`.
  Task<SurveyPtr> surveyAt(std::string path, size_t offset) {
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    const SourceFile* file = subject.assembly->fileAt(path);
    const FunctionShape* function = file != nullptr ? functionAt(*file, file->codeOffset(offset)) : nullptr;
    if (function == nullptr) {
      auto whole = survey(path);
      co_return co_await whole;
    }
    catchUpLater(path);
    const Names needed = namesReachedFrom(file->code(function->extent), *subject.assembly);
    Assembly abridged = excerptOf(*subject.assembly, file, function->extent, needed).assembly;
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Excerpt);
    inquiry.question.focus = filesFrom(abridged, path);
    auto surveying = reader.survey(subject, std::move(abridged), std::move(inquiry));
    co_return co_await surveying;
  }

  Task<std::vector<Signature>> signatures(std::string path, std::string name) {
    const SurveyPtr current = currentSurvey(path);
    const auto mentions = [&name](const Text& text) {
      return findWord(text.view(), name) != std::string_view::npos;
    };
    if (current && mentions(*current->assembly().textOf(path))) co_return signaturesIn(*current, name);
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    Assembly abridged = excerptOf(*subject.assembly, nullptr, {}, {name}).assembly;
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Excerpt);
    inquiry.question.names.push_back(name);
    for (uint32_t file = 0; file < inquiry.texts.size(); ++file) {
      if (mentions(*inquiry.texts[file])) inquiry.question.focus.push_back(file);
    }
    if (inquiry.question.focus.empty()) co_return std::vector<Signature>();
    auto surveying = reader.survey(subject, std::move(abridged), std::move(inquiry));
    const SurveyPtr survey = co_await surveying;
    co_return survey ? signaturesIn(*survey, name) : std::vector<Signature>();
  }

  Task<bool> awaitIndex() {
    auto waiting = reader.brieflyIndexed();
    const std::optional<bool> ready = co_await waiting;
    turnedAway = turnedAway || !ready;
    co_return ready.has_value();
  }

  void forget() {
    ++forgettings;
    reader.forget();
    flights.clear();
    const bool answered = !std::exchange(surveys, {}).empty() || turnedAway;
    turnedAway = turnedAway && !project.indexed();
    if (answered) listener.outdated();
  }

  void reviewSoon() {
    reviewTimer.start(reviewDelay, [this] { review(); });
  }

  void review() {
    const std::vector<std::string> open = project.openBuffers();
    bool outdated = false;
    surveys.remove_if([&](const Kept& kept) {
      if (std::ranges::find(open, kept.path) == open.end()) return true;
      if (isCurrent(kept) && !lacksHeader(kept.survey->assembly())) return false;
      outdated = outdated || sameText(kept.survey->assembly().textOf(kept.path), project.textOf(kept.path));
      return true;
    });
    if (outdated) listener.outdated();
    if (std::ranges::find(open, glancedAt) != open.end()) {
      catchingUp = run<SurveyPtr>(survey(std::exchange(glancedAt, "")), [](const SurveyPtr&) {});
    }
  }

  EventLoop& loop;
  Project& project;
  LiveChecks& checks;
  Listener listener;
  Reader reader;
  Completer completer{reader};
  /// The latest first.
  std::list<Kept> surveys;
  /// Those that began after the latest change.
  std::map<std::string, std::weak_ptr<Flight>> flights;
  size_t forgettings = 0;
  /// A request was answered without the index, and so without a survey.
  bool turnedAway = false;
  /// A file of which only a part was surveyed. The rest follows when typing pauses.
  std::string glancedAt;
  Timer reviewTimer;
  size_t lastTask = 0;
  std::map<size_t, Ticket> tasks;
  Ticket catchingUp;
};

Analysis::Analysis(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks, Listener listener)
    : state_(std::make_shared<State>(loop, project, devices, checks, std::move(listener))) {
  state_->reader.onLateAnswer([weak = std::weak_ptr(state_)] {
    if (const auto state = weak.lock()) state->forget();
  });
}

Analysis::~Analysis() = default;

void Analysis::review() {
  state_->flights.clear();
  state_->reviewSoon();
}

void Analysis::forget() {
  state_->forget();
}

Ticket Analysis::awaitIndex(Done<bool> done) {
  return state_->run(state_->awaitIndex(), std::move(done));
}

Ticket Analysis::survey(const std::string& path, Done<SurveyPtr> done) {
  return state_->run(state_->survey(path), std::move(done));
}

Ticket Analysis::nameAt(const std::string& path, size_t offset, Done<NameAt> done) {
  return state_->run(state_->nameAt(path, state_->project.load(path).file, offset), std::move(done));
}

Ticket Analysis::search(SearchGoal goal, Done<SearchResult> done) {
  return state_->run(language::search(state_->reader, std::move(goal)), std::move(done));
}

Ticket Analysis::assembly(const std::string& path, Done<AssemblyPtr> done) {
  return state_->run<Subject>(state_->reader.subjectFor(path),
                              [done = std::move(done)](const Subject& subject) { done(subject.assembly); });
}

const std::string& Analysis::problem() const {
  return state_->reader.problem();
}

Ticket Analysis::complete(const std::string& path, size_t offset, Done<Completions> done) {
  return state_->run(state_->completer.complete(path, state_->project.textOf(path), offset), std::move(done));
}

Ticket Analysis::signatures(const std::string& path, const std::string& name,
                            Done<std::vector<Signature>> done) {
  return state_->run(state_->signatures(path, name), std::move(done));
}

Ticket Analysis::environment(const std::string& path, Done<builtins::Environment> done) {
  return state_->run<Subject>(
      state_->reader.subjectFor(path),
      [done = std::move(done)](const Subject& subject) { done(subject.target->environment()); });
}

}  // namespace oclsp::language
