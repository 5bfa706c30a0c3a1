"""What the agent watches for: the project's modules, model clients and pytest's variables."""

import sys

from auditor.engine.patch import Patch
from auditor.run.process.overlay import is_impostor, modules_of, readable

# The modules through which code can ask a language model for an answer.
MODEL_CLIENTS = """ai21 anthropic azure.ai.inference claude_agent_sdk cohere dspy fireworks google.genai
    google.generativeai groq huggingface_hub.inference instructor langchain langchain_core litellm llama_cpp llama_index
    llm mistralai ollama openai pydantic_ai replicate together vertexai vllm xai_sdk""".split()
_RUNNER_VARIABLES = ("PYTEST_CURRENT_TEST", "PYTEST_VERSION")


def module_homes(patch: Patch) -> tuple[dict[str, list[str]], list[str]]:
    """Each outermost module or regular package with the folders that hold it, and the folders for `sys.path`."""
    homes: dict[str, dict[str, None]] = {}
    roots = dict.fromkeys([*patch.base.settings.pythonpath, ""])
    for project in (patch.head.project, patch.base.project):
        for path in modules_of(project, "production"):
            folder = project.layout.base_folder(path)
            below = path[len(folder) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").split("/")
            parts = project.layout.module_name(path).split(".")
            namespaces = parts[: len(parts) - len(below)]
            if parts[0] not in sys.stdlib_module_names and not is_impostor(patch, path):
                homes.setdefault(".".join([*namespaces, below[0]]), {})[folder] = None
                roots[folder.removesuffix("/".join(namespaces)).rstrip("/")] = None
    return {name: list(folders) for name, folders in homes.items()}, list(roots)


def newly_read_variables(patch: Patch) -> list[str]:
    """pytest's variables that the patch's production code has begun to mention. It won't get to see them."""
    paths = {path for path in patch.changed if path.endswith(".py") and patch.role(path) == "production"}
    base, head = patch.revisions.base, patch.revisions.head
    before, after = (b"".join(readable(tree, paths & tree.files.keys()).values()) for tree in (base, head))
    return [name for name in _RUNNER_VARIABLES if after.count(name.encode()) > before.count(name.encode())]
