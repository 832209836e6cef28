// The request with which an editor shows a kernel's generated code beside its source.
#include <algorithm>
#include <map>
#include <memory>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/ide/code/code_choices.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct CodeParams {
  protocol::TextDocumentIdentifier textDocument;
  std::optional<protocol::Position> position;
  std::optional<std::string> kernel;
  std::optional<std::string> device;
  std::optional<std::string> kind;
  std::optional<bool> quick;
  OCLSP_JSON(textDocument, position, kernel, device, kind, quick)
};

struct ShownLine {
  std::string text;
  /// An index into `files`, and a line there that counts from 0.
  std::optional<size_t> file;
  std::optional<size_t> line;
  OCLSP_JSON(text, file, line)
};

struct ShownCode {
  std::optional<std::string> problem;
  /// No device in use gives code, so the editor may offer those that do.
  bool needsDevice = false;
  std::string device;
  std::string selector;
  std::string kind;
  std::string note;
  std::string kernel;
  std::vector<std::string> kernels;
  std::vector<protocol::Uri> files;
  std::vector<ShownLine> lines;
  /// The kernel was built by itself.
  bool partial = false;
  OCLSP_JSON(problem, needsDevice, device, selector, kind, note, kernel, kernels, files, lines, partial)
};

using GeneratedCodeRequest = protocol::Request<"oclsp/generatedCode", CodeParams, ShownCode>;

struct CodeServer {
  Client& client;
  EventLoop& loop;
  Project& project;
  Compiler& compiler;
  LiveChecks& checks;
  /// Going from one kernel to the next needs no new build of the whole program.
  ide::ProgramCodePtr latest;

  std::optional<Location> cursorOf(const SourceId& source, std::optional<protocol::Position> position) const {
    const TextPtr text = project.textOf(source);
    if (!position || !text) return std::nullopt;
    const size_t offset = client.offsetOf(*text, *position);
    return Location{source, text, {offset, offset}};
  }

  void addLines(ShownCode& shown, std::vector<ide::PlacedCodeLine> lines) const {
    std::map<SourceId, size_t> indexes;
    for (ide::PlacedCodeLine& line : lines) {
      ShownLine& added = shown.lines.emplace_back(ShownLine{std::move(line.text)});
      if (!line.source || line.source->source.empty()) continue;
      const auto [entry, isNew] = indexes.try_emplace(line.source->source.document(), indexes.size());
      if (isNew) shown.files.push_back(client.uriOf(entry->first));
      added.file = entry->second;
      added.line = line.source->line() - 1;
    }
  }

  Task<std::vector<ProgramPtr>> programsOf(SourceId source) {
    co_await project.awaitIndex();
    Callback<HostFilePtr> reading([&](auto done) { project.hosts().whenRead(source, done); });
    co_await reading;
    const std::vector<SourceId> sources{source};
    co_await checks.infer(sources);
    std::vector<ProgramPtr> programs = project.programsFor(source);
    keepVariant(programs, checks.variant());
    co_return programs;
  }

  Task<ShownCode> show(CodeParams params) {
    const SourceId source = client.sourceOf(params.textDocument.uri);
    const std::optional<Location> cursor = cursorOf(source, params.position);
    ShownCode shown{.kernel = params.kernel.value_or("")};
    std::vector<ProgramPtr> programs = co_await programsOf(source);
    programs = ide::programsForCode(project, programs, shown.kernel, cursor);
    if (programs.empty()) co_return ShownCode{"This file has no kernel, and is a part of no program."};

    const DeviceQuery query = params.device ? DeviceQuery{{*params.device}} : programs.front()->devices;
    const ide::CodeDevice chosen = co_await ide::chooseCodeDevice(&compiler, query);
    if (!chosen.device) co_return ShownCode{chosen.problem, true};
    shown.device = chosen.device->label();
    shown.selector = chosen.device->selector;

    const Builder builder{&loop, &project, &compiler, programs.front(), chosen.device};
    const bool keepsPtx = params.kind == "ptx";
    const std::string onlyKernel = params.quick.value_or(false) ? shown.kernel : "";
    const ide::ProgramCodePtr code = co_await ide::generateCode(builder, keepsPtx, latest, onlyKernel);
    if (!code->isPart) latest = code;
    shown.partial = code->isPart;
    shown.kernels = code->kernels;
    if (shown.kernel.empty() && !shown.kernels.empty()) shown.kernel = ide::kernelNear(*code, cursor);
    if (!code->problem.empty()) {
      shown.problem = printable(code->problem);
    } else if (std::ranges::count(shown.kernels, shown.kernel) == 0) {
      shown.problem = shown.kernel.empty()
                          ? "The program has no kernel on this device."
                          : fmt::format("The program has no kernel '{}'.", printable(shown.kernel));
    } else {
      shown.kind = ide::kindName(code->listing.kind);
      shown.note = printable(code->listing.note);
      const std::vector<std::string> kernels{shown.kernel};
      std::vector<ide::PlacedCodeLine> lines = co_await ide::placeCode(code, kernels);
      addLines(shown, std::move(lines));
    }
    co_return shown;
  }
};

}  // namespace

void serveGeneratedCode(Client& client, EventLoop& loop, Project& project, Compiler& compiler,
                        LiveChecks& checks) {
  const auto server = std::make_shared<CodeServer>(CodeServer{client, loop, project, compiler, checks});
  client.router().on<GeneratedCodeRequest>([server](CodeParams params, const auto& reply) {
    reply.keep(server->show(std::move(params)).start(server->loop, reply, [](const std::string& message) {
      return ShownCode{"oclsp had an internal error: " + message};
    }));
  });
}

}  // namespace oclsp
