"""JSON-LD as other readers see it, and other ways to write one document."""

import copy
import json

from pyld import ContextResolver, jsonld

from odrl.policies.contexts import bundled_context

ODRL = "http://www.w3.org/ns/odrl/2/"
CONTEXT = "http://www.w3.org/ns/odrl.jsonld"
DATASPACE = "https://w3id.org/dspace/2025/1/context.jsonld"
PROFILE = "https://w3id.org/dspace/2025/1/odrl-profile.jsonld"
CATENA_X = "https://w3id.org/catenax/2025/9/policy/context.jsonld"

# The three slips in the context that the W3C publishes.
SLIPS = {
    "neq": "odrl:neg",
    "industry": "odrl:industry:",
    "dataType": {"@type": "xsd:anyType", "@id": "odrl:datatype"},
}


def options(contexts=None):
    """`contexts` are the real files, by address. The rest are Parley's, with the W3C's slips put back."""

    def load(address, options=None):
        context = (contexts or {}).get(address) or bundled_context(address) or {}
        context = context | SLIPS if address == CONTEXT and address not in (contexts or {}) else context
        return {"contextUrl": None, "documentUrl": address, "document": {"@context": copy.deepcopy(context)}}

    return {"base": None, "documentLoader": load, "contextResolver": ContextResolver({}, load)}


def expanded(document, contexts=None):
    return jsonld.expand(document, options(contexts))


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = [part for key, part in value.items() if key != "@context"]
    for part in value if isinstance(value, list) else ():
        yield from objects_in(part)


def flattened(document, rng):
    nodes = jsonld.flatten(document, None, options())
    rng.shuffle(nodes)
    return rng.choice([nodes, {"@context": CONTEXT, "@graph": nodes}])


def aliased(document, rng):
    names = sorted({key for node in objects_in(expanded(document)) for key in node if key.startswith(ODRL)})
    # An alias may be a word that ODRL uses for something else.
    aliases = rng.sample([name.removeprefix(ODRL) for name in names] + ["a", "b", "c"], len(names))
    context = dict(zip(aliases, names, strict=True)) | {"kind": "@type", "o": ODRL}
    return jsonld.compact(document, context, options())


def under_a_vocabulary(document, rng):
    return jsonld.compact(document, {"@vocab": ODRL}, options())


def nested(document, rng):
    document = jsonld.compact(document, [CONTEXT, {"more": "@nest"}], options())
    for node in list(objects_in(document)):
        keys = [key for key in node if key not in ("@context", "uid", "type") and "@" not in key]
        if keys and rng.random() < 0.6:
            node["more"] = {key: node.pop(key) for key in rng.sample(keys, rng.randint(1, len(keys)))}
    return document


def included(document, rng):
    """Moves one property of one node to the end of the document."""
    [policy] = expanded(document)
    node = rng.choice([node for node in objects_in(policy) if any(key.startswith(ODRL) for key in node)])
    key = rng.choice([key for key in node if key.startswith(ODRL)])
    policy["@included"] = [{"@id": node.setdefault("@id", "_:moved"), key: node.pop(key)}]
    return policy


def reversed_rule(document, rng):
    [policy] = expanded(document)
    key = rng.choice([key for key in policy if key.endswith(("permission", "prohibition", "obligation"))])
    holder = {"@id": policy.setdefault("@id", "urn:example:policy")}
    return json.loads(json.dumps([policy, policy[key].pop() | {"@reverse": {key: holder}}]))


REWRITES = [
    lambda document, rng: expanded(document),
    flattened,
    aliased,
    under_a_vocabulary,
    nested,
    included,
    reversed_rule,
]
