"""The routes and fields that outside programs rely on, as sorted lines."""

from pathlib import Path

RELEASED = Path(__file__).with_name("interface.txt")
JSON_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")


def describe(schema):
    """One line for each operation and field: `METHOD PATH [sends|gets PLACE TYPES required|optional [=VALUES]]`."""
    components = schema["components"]["schemas"]
    lines = []
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            name = f"{method.upper()} {path}"
            lines.append(name)
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "query":
                    found = _fields(parameter["schema"], f"?{parameter['name']}", parameter.get("required"), components)
                    lines += [f"{name} sends {field}" for field in found]
            for body in operation.get("requestBody", {}).get("content", {}).values():
                lines += [f"{name} sends {field}" for field in _fields(body["schema"], "body", False, components)]
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    for body in reply.get("content", {"": {"schema": {}}}).values():
                        lines += [f"{name} gets {field}" for field in _fields(body["schema"], status, True, components)]
    return sorted(lines)


def breaks(released, current):
    old, new = _by_place(released), _by_place(current)
    for place, was in old.items():
        if place not in new:
            yield f"{place} is gone"
        elif was and (problem := _change(was, new[place], is_sent=" sends " in place)):
            yield f"{place} {problem}"
    for place, now in new.items():
        parent = place.rpartition(".")[0] if "." in place.split()[-1] else " ".join(place.split()[:2])
        if place not in old and " sends " in place and now[1] == "required" and parent in old:
            yield f"{place} is newly required"


def _change(was, now, *, is_sent):
    narrow, wide = (was, now) if is_sent else (now, was)
    if not set(narrow[0].split("|")) <= set(wide[0].split("|")):
        return "changed its type"
    if (narrow[1], wide[1]) == ("optional", "required"):
        return f"became {now[1]}"
    if is_sent and now[2:] and not (was[2:] and set(was[2][1:].split("|")) <= set(now[2][1:].split("|"))):
        return "takes fewer values"
    return None


def _by_place(lines):
    return {" ".join(line.split()[:4]): line.split()[4:] for line in lines}


def _fields(schema, place, required, components):
    choices = [_resolved(part, components) for key in ("allOf", "oneOf", "anyOf") for part in schema.get(key, [])]
    choices = choices or [_resolved(schema, components)]
    kinds = [choice.get("type", JSON_TYPES) for choice in choices]
    types = sorted({name for kind in kinds for name in ([kind] if isinstance(kind, str) else kind)})
    values = sorted(str(value) for choice in choices for value in choice.get("enum", []) if value)
    yield f"{place} {'|'.join(types)} {'required' if required else 'optional'}{' =' * bool(values)}{'|'.join(values)}"
    for choice in choices:
        if "items" in choice:
            yield from _fields(choice["items"], f"{place}[]", False, components)
        for name, child in choice.get("properties", {}).items():
            yield from _fields(child, f"{place}.{name}", name in choice.get("required", []), components)


def _resolved(schema, components):
    return components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def current():
    from drf_spectacular.generators import SchemaGenerator

    return describe(SchemaGenerator().get_schema(public=True))
