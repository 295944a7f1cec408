"""python-minifier at its most aggressive, alone and with a zopfli packer on top."""

import hashlib
import importlib
import warnings
from pathlib import Path

# The peer compiles golfed sources, which are full of `1if`.
warnings.simplefilter("ignore", SyntaxWarning)

OPTIONS: dict[str, dict[str, object]] = {
    "program": {"rename_globals": True, "remove_asserts": True, "remove_debug": True},
    "entry": {"rename_globals": True, "preserve_globals": ["p"]},
    "library": {},
}


def minify(code: bytes, kind: str, hoist: bool) -> bytes:
    minifier = importlib.import_module("python_minifier")
    text: str = minifier.minify(
        code,
        remove_literal_statements=True,
        preserve_shebang=False,
        hoist_literals=hoist,
        remove_annotations=minifier.RemoveAnnotationsOptions(
            remove_class_attribute_annotations=kind != "library"
        ),
        **OPTIONS[kind],
    )
    return text.encode()


def pack(code: bytes) -> bytes:
    zopfli = importlib.import_module("zopfli.zlib")
    # A raw stream needs neither zlib's header nor its checksum.
    stream: bytes = zopfli.compress(code, numiterations=50)[2:-4]
    for special, escape in (b"\\", b"\\\\"), (b"\r", b"\\r"):
        stream = stream.replace(special, escape)
    for digit in b"01234567":
        stream = stream.replace(bytes([0, digit]), b"\\000" + bytes([digit]))
    stream = stream.replace(b"\0", b"\\0")
    literals = [
        quote + stream.replace(b"\n", b"\\n").replace(quote, b"\\" + quote) + quote
        for quote in (b"'", b'"')
    ] + [
        quote * 3 + stream + quote * 3
        for quote in (b"'", b'"')
        if quote * 3 not in stream and not stream.endswith(quote)
    ]
    literal = min(literals, key=len)
    return (
        b"#coding:L1\nimport zlib\nexec(zlib.decompress(bytes(%s,'L1'),-15))" % literal
    )


def best(code: bytes, kind: str, cache: Path) -> tuple[bytes, bytes]:
    """The smallest plain result and the smallest of all, whether they work or not."""
    key = hashlib.sha256(code).hexdigest()
    plain, packed = (cache / f"{key}.{kind}.{form}" for form in ("plain", "packed"))
    if not packed.exists():
        results = [minify(code, kind, hoist) for hoist in (True, False)]
        plain.write_bytes(min(results, key=len))
        if kind == "program":
            results += [pack(result) for result in results]
        packed.write_bytes(min(results, key=len))
    return plain.read_bytes(), packed.read_bytes()
