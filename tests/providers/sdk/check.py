"""Holds the exports and messages in a corpus file to the vendors' own Python SDKs."""

import base64
import copy
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import anthropic
import botocore.session
import mcp.types
import ollama
from botocore.validate import ParamValidator
from google.genai import types as gemini
from jsonschema import Draft202012Validator
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types import chat, responses
from pydantic import TypeAdapter

CONVERSE = botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape
adapter = cache(TypeAdapter)


def consume(value):
    """Pydantic checks an iterable field only when it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for item in value:
            consume(item)


def typed(kind, value):
    consume(adapter(kind).validate_python(value, extra="forbid"))


def rewritten(value, change):
    if isinstance(value, dict):
        return change({key: rewritten(item, change) for key, item in value.items()})
    return [rewritten(item, change) for item in value] if isinstance(value, list) else value


def strict_for_openai(schema):
    changed = copy.deepcopy(schema)
    assert _ensure_strict_json_schema(changed, path=(), root=changed) == schema, changed


def strict_for_anthropic(schema):
    # The SDK drops the type beside an enum, which the API takes.
    bare = rewritten(schema, lambda node: {k: v for k, v in node.items() if k != "type" or "enum" not in node})
    assert anthropic.transform_schema(schema) == bare, anthropic.transform_schema(schema)


def converse(**parameters):
    report = ParamValidator().validate({"modelId": "model", **parameters}, CONVERSE)
    assert not report.has_errors(), report.generate_report()
    within_metadata(parameters, CONVERSE)


def within_metadata(value, shape):
    """The patterns, lengths and enums of the service model, which botocore itself does not check."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, item in value.items():
            within_metadata(item, shape.members[key])
    elif shape.type_name == "list":
        for item in value:
            within_metadata(item, shape.member)
    elif shape.type_name == "string":
        assert len(value) <= shape.metadata.get("max", len(value)), value
        assert re.fullmatch(shape.metadata.get("pattern", "(?s).*"), value), value
        assert value in shape.metadata.get("enum", [value]), value


def check_tools(provider, tools, strict):
    for tool in tools:
        match provider:
            case "openai-chat":
                typed(chat.ChatCompletionFunctionToolParam, tool)
                schemas = [tool["function"]["parameters"]]
            case "openai-responses":
                typed(responses.FunctionToolParam, tool)
                schemas = [tool["parameters"]]
            case "anthropic":
                typed(anthropic.types.ToolParam, tool)
                schemas = [tool["input_schema"]]
            case "gemini":
                schemas = [one.parameters_json_schema for one in gemini.Tool.model_validate(tool).function_declarations]
            case "bedrock":
                converse(toolConfig={"tools": [tool]})
                schemas = [tool["toolSpec"]["inputSchema"]["json"]]
            case "ollama":
                ollama.Tool.model_validate(tool)
                schemas = [tool["function"]["parameters"]]
            case "mcp":
                typed(mcp.types.Tool, tool)
                schemas = [tool[key] for key in ("inputSchema", "outputSchema") if key in tool]
        for schema in schemas:
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object", schema
            if strict:
                (strict_for_openai if provider.startswith("openai") else strict_for_anthropic)(schema)


def check_messages(provider, messages):
    for message in messages:
        match provider:
            case "openai-chat":
                # Other services' reasoning is replayed to them. OpenAI sends none.
                typed(chat.ChatCompletionMessageParam, {k: v for k, v in message.items() if k != "reasoning_content"})
            case "openai-responses":
                typed(responses.ResponseInputItemParam, message)
            case "anthropic":
                typed(anthropic.types.MessageParam, message)
            case "gemini":
                gemini.Content.model_validate_json(json.dumps(message))
            case "bedrock":
                decode = lambda node: {k: base64.b64decode(v) if k == "bytes" else v for k, v in node.items()}
                converse(messages=[rewritten(message, decode)])
            case "ollama":
                ollama.Message.model_validate(
                    {**message, "images": [{"value": one} for one in message.get("images", [])]}
                )
            case "mcp":
                typed(mcp.types.CallToolResult, message)
            case _:
                raise ValueError(f"no SDK for {provider}")


def main():
    corpus = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    bounded = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 0}}, "additionalProperties": False}
    known_bad = [
        (strict_for_openai, bounded),
        (strict_for_anthropic, bounded),
        (check_messages, "openai-chat", [{"role": "tool", "content": "no id"}]),
        (check_messages, "anthropic", [{"role": "user", "content": [{"type": "tool_result", "id": "a"}]}]),
        (check_messages, "gemini", [{"parts": [{"functionResponse": {"name": "a", "response": [1]}}]}]),
        (check_tools, "bedrock", [{"toolSpec": {"name": "a.b", "inputSchema": {"json": bounded}}}], False),
    ]
    for check, *arguments in known_bad:
        try:
            check(*arguments)
        except (AssertionError, ValueError):
            continue
        sys.exit(f"{check.__name__} took {arguments}, which it should refuse")

    counts = Counter()
    for check, cases in ((check_tools, corpus["exports"]), (check_messages, corpus["histories"])):
        for case in cases:
            try:
                check(**case)
            except Exception as error:
                error.add_note(json.dumps(case))
                raise
            counts[case["provider"]] += 1
    assert len(counts) == 7, counts
    print(
        f"The Python SDKs took {len(corpus['exports'])} exports and {len(corpus['histories'])} histories: {dict(counts)}"
    )


if __name__ == "__main__":
    main()
