"""Fail if any modules import each other in a circle, counting imports in functions and under TYPE_CHECKING.

import-linter's `acyclic_siblings` contract treats a subpackage as one module, which would also forbid
records/ledgers/ and records/records.py to use different parts of each other.
"""

import sys

import grimp
import networkx as nx

PACKAGES = ("auditor", "rules")


def main() -> int:
    sys.path.insert(0, "")  # the checkout in the current folder
    imports = grimp.build_graph(*PACKAGES, cache_dir=None)
    graph: nx.DiGraph[str] = nx.DiGraph()
    for module in sorted(imports.modules):
        graph.add_edges_from((module, used) for used in sorted(imports.find_modules_directly_imported_by(module)))
    tangles = [modules for modules in nx.strongly_connected_components(graph) if len(modules) > 1]
    for modules in tangles:
        print("Import cycle:")
        for importer, imported in nx.find_cycle(graph.subgraph(modules), min(modules)):
            print(f"  {importer} imports {imported}")
    return 1 if tangles else 0


if __name__ == "__main__":
    sys.exit(main())
