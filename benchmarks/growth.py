"""Inputs of a chosen size, to show that time and memory grow linearly."""

import json
import re


def many_ops(page, times):
    """A Markdown supplement with each op repeated under new names."""
    title, _, rest = page.partition("\n")
    body = rest.partition("Last Published")[0]
    copies = (
        re.sub(r"(?m)^## (\w+)", rf"## \g<1>Copy{number}", body) for number in range(1, times)
    )
    return title + "\n" + body + "".join(copies)


def many_nodes(text, count):
    """A graph of unconnected nodes, repeated up to `count` with tensors of their own."""
    graph = json.loads(text)["graph"]
    originals = list(graph["nodes"].values())
    tensors, nodes = {}, {}
    for number in range(count):
        node = dict(originals[number % len(originals)])
        for side in ("input_names", "output_names"):
            tensors |= {f"{name}_{number}": graph["tensors"][name] for name in node[side]}
            node[side] = [f"{name}_{number}" for name in node[side]]
        nodes[f"node_{number}"] = node
    return json.dumps({"graph": {"tensors": tensors, "nodes": nodes}})
