"""Every request and command that the server takes, sent without waiting for the answers."""

import random
import re
from collections import Counter

from tests.e2e.support.client import Json
from tests.e2e.support.editor import Editor
from tests.e2e.support.workspace import range_of

from .files import HOSTS, INFERRED, KERNELS, VARIANTS, VARIED

ON_DOCUMENTS = [f"textDocument/{name}" for name in """
    codeAction codeLens completion declaration definition documentHighlight documentLink documentSymbol
    foldingRange formatting hover inlayHint prepareCallHierarchy prepareRename rangeFormatting references
    rename selectionRange semanticTokens/full signatureHelp typeDefinition""".split()]
#: Each takes an item from an earlier answer to the other, which edits have outdated by then.
ON_ITEMS = {"completionItem/resolve": "textDocument/completion",
            "callHierarchy/incomingCalls": "textDocument/prepareCallHierarchy",
            "callHierarchy/outgoingCalls": "textDocument/prepareCallHierarchy"}
#: These build every file again, so they are sent less often.
COSTLY = ["oclsp.checkWorkspace", "oclsp.restartWorkers", "oclsp.selectDevices"]
RARITY = 20
REQUEST_FAILED, REQUEST_CANCELLED, CONTENT_MODIFIED = -32803, -32800, -32801


class Requests:
    def __init__(self, editor: Editor, dice: random.Random, selector: str, targets: list[str]):
        """`selector` names the driver, and `targets` the offline targets that are installed."""
        self.editor, self.dice, self.selector, self.targets = editor, dice, selector, targets
        self.sent: dict[int, str] = {}
        self.kinds = [*ON_DOCUMENTS, *ON_ITEMS, "workspace/symbol", "oclsp/hostStrings",
                      *["oclsp/generatedCode"] * bool(targets), *self.commands()]
        self.weights = [1 / RARITY if kind in COSTLY else 1 for kind in self.kinds]
        editor.handlers["workspace/applyEdit"] = lambda _: {"applied": False}

    def commands(self) -> dict[str, list[Json]]:
        """Each with arguments."""
        dice, uri = self.dice, self.editor.uri
        kernels = uri(dice.choice(KERNELS))
        return {
            "oclsp.applyFix": [{"edit": {"changes": {}}}],
            "oclsp.cancelWorkspaceCheck": [],
            "oclsp.checkWorkspace": [],
            "oclsp.clearWorkspaceCheck": [],
            "oclsp.copyText": ["struct Pair;"],
            "oclsp.describeKernel": [kernels, "run"],
            "oclsp.explainRecording": [],
            "oclsp.listDevices": [],
            "oclsp.listOfflineTargets": [],
            "oclsp.listVariants": [uri(dice.choice(VARIED))],
            "oclsp.restartWorkers": [],
            "oclsp.restoreVariant": [dice.choice(VARIANTS)],
            "oclsp.reviewSettings": [uri("varied/oclsp.json")],
            "oclsp.selectDevices": dice.choice([[], [self.selector]]),
            "oclsp.selectVariant": dice.choice([[], [dice.choice(VARIANTS)]]),
            "oclsp.showBuildLog": [kernels],
            "oclsp.showDriverSource": [kernels],
            "oclsp.showInference": [uri(dice.choice(INFERRED))],
            "oclsp.showKernel": [kernels, "run"],
        }

    def send_one(self, name: str) -> None:
        """Most are about a word of the file `name`. Some are cancelled."""
        editor, dice = self.editor, self.dice
        [kind] = dice.choices(self.kinds, self.weights)
        if kind in ON_ITEMS:
            if not (item := self.latest_item(ON_ITEMS[kind])):
                return
            request = editor.begin(kind, item if kind == "completionItem/resolve" else {"item": item})
        elif kind.startswith("oclsp."):
            params = {"command": kind, "arguments": self.commands()[kind]}
            request = editor.begin("workspace/executeCommand", params)
        else:
            request = editor.begin(kind, self.params(dice.choice(list(HOSTS)) if "host" in kind else name))
        self.sent[request] = kind
        if dice.random() < 0.2:
            editor.notify("$/cancelRequest", {"id": request})

    def params(self, name: str) -> Json:
        """They serve for every request, since each ignores the members of the others."""
        text = self.editor.text(name)
        word = self.dice.choice(list(re.finditer(r"\w+", text)))
        position = range_of(text, *word.span())["start"]
        return {**self.editor.document(name), "position": position, "positions": [position],
                "range": range_of(text, 0, len(text)), "query": word[0], "newName": "renamed",
                "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1},
                "options": {"tabSize": 2, "insertSpaces": True},
                "device": self.dice.choice(self.targets or [self.selector])}

    def latest_item(self, method: str) -> Json:
        for message in reversed(self.editor.messages):
            if (result := message.get("result")) and self.sent.get(message["id"]) == method:
                if items := result["items"] if isinstance(result, dict) else result:
                    return self.dice.choice(items)
        return None

    def undo_choices(self) -> None:
        """Leaves the server checking what `oclsp check` checks."""
        for command in ("oclsp.clearWorkspaceCheck", "oclsp.selectDevices", "oclsp.selectVariant"):
            self.editor.execute(command)

    def faults(self) -> list[str]:
        """Waits for all the answers."""
        faults = set()
        served: Counter[str] = Counter()
        for request, kind in self.sent.items():
            answer = self.editor.response(request)
            if (error := answer.get("error")) is None:
                served[kind] += kind.startswith("oclsp.") or has_content(answer["result"])
            elif error["code"] not in (REQUEST_FAILED, REQUEST_CANCELLED, CONTENT_MODIFIED):
                faults.add(f"{kind} failed with {error}")
        answers = Counter(message["id"] for message in self.editor.messages if "method" not in message)
        offered = self.editor.capabilities["executeCommandProvider"]["commands"]
        faults |= {f"request {number} got {count} answers" for number, count in answers.items() if count != 1}
        faults |= {f"the soak lacks the command {command}" for command in set(offered) - set(self.kinds)}
        # A few requests may well all be cancelled, or hit no name.
        tried = [kind for kind, count in Counter(self.sent.values()).items() if count >= 80]
        return sorted(faults) + [f"{kind} never gave anything" for kind in tried if not served[kind]]


def has_content(result: Json) -> bool:
    return bool(result) and not (isinstance(result, dict) and result.get("problem"))
