use crate::core::source::SourceError;

fn unpack(source: &[u8]) -> Result<String, SourceError> {
    super::unpack(source, false)
}

#[track_caller]
fn becomes(packed: impl AsRef<[u8]>, source: &str) {
    assert_eq!(unpack(packed.as_ref()).unwrap(), source);
}

#[track_caller]
fn is_refused(packed: impl AsRef<[u8]>, cause: &str) {
    let error = unpack(packed.as_ref()).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn plain_source_is_only_laid_out() {
    becomes(
        "for i in'ab':x=i*2;print(x)",
        "for i in 'ab':\n    x = i * 2\n    print(x)\n",
    );
    becomes(
        "#!/bin/python3\nexec(input())",
        "#!/bin/python3\nexec(input())\n",
    );
    becomes("a=[0]*10**10;exec('f(a)')", "a = [0] * 10 ** 10\nf(a)\n");
    becomes("exec('x=1',{})", "exec('x=1', {})\n");
    becomes("", "");
}

#[test]
fn golfers_stubs_are_followed() {
    let stubs = [
        r#"exec('pr{}t({n})'.format('in',n=1))"#,
        r#"exec(f'print({"1"*1})')"#,
        r#"e=exec;e('%sint%c%d)'%('pr',40,1))"#,
        r#"exec(')1(tnirp'[::-1])"#,
        r#"exec('X(1)'.translate({88:'print'}))"#,
        r#"exec(bytes(c-1for c in b'qsjou)2*'))"#,
        r#"exec(''.join(map(chr,[112,114,*b'int(1)'])))"#,
        r#"exec('牰湩⡴⤱'.encode('utf-16le').decode())"#,
        r#"exec(compile(bytes.fromhex('7072696E74283129'),'','exec'))"#,
        "import base64 as b\nexec(b.b64decode('cHJpbnQoMSk='))",
        "from base64 import b85decode\nexec(b85decode(b'aB^vGbSN<?'))",
        r#"from zlib import*;exec(decompress(b'x\x9c+(\xca\xcc+\xd10\xd4\x04\x00\x0e\x15\x02\xb0'))"#,
        "s='X(1)Xprint'\nfor c in'X':t=s.split(c);s=t.pop().join(t)\nexec(s)",
        "n=int_=0x2931287_46e697270;s=''\nwhile n:s+=chr(n%256);n>>=8\nexec(s)",
        r#"exec('exec("print(1)")')"#,
    ];
    for stub in stubs {
        assert_eq!(
            unpack(stub.as_bytes()).as_deref(),
            Ok("print(1)\n"),
            "{stub}"
        );
    }
}

#[test]
fn what_the_code_still_needs_stays() {
    becomes(
        "N,T='\\n',' '\nS='def f():{1}return N{0}x=1'.format(*[N+k*T for k in range(2)])\nexec(S)\nprint(f(),k)",
        "N, T = '\\n', ' '\ndef f():\n    return N\nx = 1\nprint(f(), k)\n",
    );
    becomes(
        "import zlib,re\nexec(zlib.decompress(b'+(\\xca\\xcc+\\xd10\\xd4\\4\\0',-9))",
        "import re\nprint(1)\n",
    );
    becomes(
        "def f():return s\ns='f()'\nexec(s)",
        "def f():\n    return s\ns = 'f()'\nf()\n",
    );
    becomes("exec(s:='print(s)')", "(s := 'print(s)')\nprint(s)\n");
    becomes("s='s=1';exec(s);print(s)", "s = 1\nprint(s)\n");
    becomes(
        "import os\nexec('from __future__ import annotations')",
        "from __future__ import annotations\nimport os\n",
    );
}

#[test]
fn a_string_that_may_have_changed_is_not_trusted() {
    for change in [
        "s=input()",
        "f()",
        "if f:s=''",
        "globals().clear()",
        "exec=f",
    ] {
        let source = format!("def f():global s;s=''\ns='x=1'\n{change}\nexec(s)");
        assert!(
            unpack(source.as_bytes()).unwrap().ends_with("exec(s)\n"),
            "{change}"
        );
    }
}

#[test]
fn bombs_are_refused() {
    let too_big = "more than 4 MiB, or takes too much work";
    is_refused("exec('#'*10**10)", too_big);
    is_refused("exec(str(9**9**9))", too_big);
    is_refused("s='#'\nfor _ in range(99):s+=s\nexec(s)", too_big);
    is_refused("s='#'*9999\nexec(s.replace('#',s))", too_big);
    is_refused("a=[]\nfor _ in range(99):a=[a]\nexec(a)", too_big);
    is_refused("n=9**99999\nwhile n:n+=n*n%7\nexec(n)", too_big);
    is_refused("s='exec(s)';exec(s)", "packed more than 64 times over");
    let stream = crate::lang::python::pack::deflate::libdeflate(&vec![b'#'; 5 << 20], 1);
    let literal = crate::lang::python::pack::literal::shortest(&stream);
    is_refused(
        [
            b"#coding:L1\nimport zlib\nexec(zlib.decompress(bytes(",
            &literal[..],
            b",'L1'),-15))",
        ]
        .concat(),
        too_big,
    );
}

#[test]
fn damage_is_located_and_named() {
    is_refused(
        "import zlib\nexec(zlib.decompress(b'abc',-9))",
        "2:1: cannot unpack this: the compressed data is damaged",
    );
    is_refused(
        "x=1\nexec('\\n\\nif')",
        "2:1: cannot unpack this: in the unpacked code, at 3:",
    );
    is_refused(
        "import lzma\nexec(lzma.decompress(b''))",
        "without running it",
    );
}

#[test]
fn repeated_code_is_a_loop() {
    becomes(
        "a=1;exec('a*=2;print(a);'*31)",
        "a = 1\nfor _ in range(31):\n    a *= 2\n    print(a)\n",
    );
    becomes(
        "exec(int(input())*'f(_)\\n')",
        "for _1 in range(int(input())):\n    f(_)\n",
    );
    becomes(
        "s='f();';exec('a=1;'+s*3+'g()')",
        "a = 1\nfor _ in range(3):\n    f()\ng()\n",
    );
    becomes(
        "exec(\"exec('f();'*2);g();\"*3)",
        "for _ in range(3):\n    for _1 in range(2):\n        f()\n    g()\n",
    );
    becomes("s='1';exec('s+=s;'*2);exec('f(%s)'%s)", "f(1111)\n");
}

#[test]
fn copies_that_are_not_statements_each_stay_copies() {
    becomes("exec('x='+'-~'*2+'x')", "x = -~-~x\n");
    becomes("exec('(f)'*2)", "f(f)\n");
    becomes("exec('if a:'+'f();'*2)", "if a:\n    f()\n    f()\n");
    becomes("exec('f();#'*2)", "f()\n");
    becomes("exec('a=1;'+'f();'*n)", "exec('a=1;' + 'f();' * n)\n");
}

#[test]
fn brackets_go_where_precedence_is_hard_to_read() {
    for (golfed, bracketed) in [
        ("a+b*c-d<e**2 and not f", "a + b * c - d < e ** 2 and not f"),
        ("a>>b+1&c|d^e", "((a >> (b + 1)) & c) | (d ^ e)"),
        ("a*b%c//d*e*f", "(((a * b) % c) // d) * e * f"),
        ("-a**b**c", "-(a ** (b ** c))"),
        (
            "a&b==c or d and not e<f",
            "(a & b) == c or (d and not (e < f))",
        ),
        ("a if b else c if d else e", "a if b else (c if d else e)"),
    ] {
        assert_eq!(
            super::unpack(golfed.as_bytes(), true).unwrap().trim_end(),
            bracketed
        );
        assert_eq!(unpack(bracketed.as_bytes()), unpack(golfed.as_bytes()));
    }
}
