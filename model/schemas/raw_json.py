"""JSON that is already encoded, placed inside a message without being parsed again."""

from pydantic import BaseModel


def dump_with_raw(message: BaseModel, field: str, value: bytes) -> bytes:
    """The JSON of `message`, with `value` as its `field`."""
    others = message.model_dump_json(exclude={field}).encode()
    return b'%b,"%b":%b}' % (others[:-1], field.encode(), value)
