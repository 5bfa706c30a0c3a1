"""Check the agent hook's answers and settings against the types that the vendors publish, with TypeScript's compiler.

In FOLDER, first run:

\b
npm install --ignore-scripts typescript@5 @anthropic-ai/claude-agent-sdk @google/gemini-cli-core @github/copilot-sdk
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from auditor.agents.protocols import CLAUDE, COPILOT, GEMINI, Reply

HEADER = """
import type * as claude from "./node_modules/@anthropic-ai/claude-agent-sdk/sdk";
import type * as gemini from "./node_modules/@google/gemini-cli-core/dist/src/hooks/types";
import type * as copilot from "./node_modules/@github/copilot-sdk/dist/types";
type GeminiCommand = Omit<gemini.CommandHookConfig, "type"> & { type: `${gemini.HookType.Command}` };
"""
SILENT, TO_AGENT, TO_USER = Reply(), Reply(to_agent="Fix."), Reply(to_user="Read.")
TO_BOTH = Reply(to_agent="Fix.", to_user="Read.")
# Copilot's message for the user is a line of progress rather than an answer, and has no published type.
ANSWERS = (
    (CLAUDE, "claude.SyncHookJSONOutput", (SILENT, TO_AGENT, TO_USER, TO_BOTH)),
    (GEMINI, "gemini.AfterAgentOutput", (SILENT, TO_AGENT, TO_USER, TO_BOTH)),
    (COPILOT, "copilot.AgentStopHookOutput", (SILENT, TO_AGENT, TO_BOTH)),
)
ENTRIES = ((CLAUDE, 'NonNullable<claude.Settings["hooks"]>[string][number]'), (GEMINI, "{ hooks: GeminiCommand[] }"))


def statements() -> Iterator[str]:
    values = [(agent.output(reply), kind) for agent, kind, replies in ANSWERS for reply in replies]
    values += [(agent.settings_entry, kind) for agent, kind in ENTRIES]
    for value, kind in values:
        yield f"({json.dumps(value)}) satisfies {kind};"
        # A type that failed to load would admit anything.
        yield f"// @ts-expect-error\n({json.dumps(value | {'unknownKey': 1})}) satisfies {kind};"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    (folder / "hook.ts").write_text("\n".join([HEADER, *statements()]))
    options = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2022", "--moduleResolution", "bundler"]
    compiler = ["node", "node_modules/typescript/bin/tsc", *options, "hook.ts"]
    status = subprocess.run(compiler, cwd=folder, check=False).returncode
    click.echo("Some don't fit their types." if status else "Every answer and entry fits its type.")
    sys.exit(status)


if __name__ == "__main__":
    main()
