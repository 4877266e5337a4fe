import unicodedata

import pytest
from cli_support import put
from jetpeg import FileList

NAMES = ["a.jpg", "b, c.jpg", "d/é.jpg"]
NUMBERS = list(zip(NAMES, [3, 0, 3], strict=True))


@pytest.fixture(autouse=True)
def _images(_work_in_an_empty_folder):
    for name in NAMES:
        put(name, b"")


def listed(text, **options):
    """<A>, <B> and <C> stand for the names."""
    if isinstance(text, str):
        for mark, name in zip(("<A>", "<B>", "<C>"), NAMES, strict=True):
            text = text.replace(mark, name)
        text = text.encode()
    return FileList(put("list.csv", text), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \r\n\r\n"])
def test_a_list_reads_alike_however_it_was_saved(encoding, end):
    text = end.join(["a.jpg, 3", "my photos/é 2.jpg\t10", '"/b c.jpg"  -1'])
    put("lists/a.jpg")
    for tail in ("", end):
        listed = FileList(put("lists/train.txt", (text + tail).encode(encoding)))
        assert list(listed) == [
            ("lists/a.jpg", 3),
            ("lists/my photos/é 2.jpg", 10),
            ("/b c.jpg", -1),
        ]


@pytest.mark.parametrize(
    "text",
    [
        "<A>,3\n<B>,0\n<C>,3",
        '"<A>","3"\n"<B>","0"\n"<C>","3"\n',
        "<A>;3\n<B>;0\n<C>;3",
        "<A>|3\n<B>|0\n<C>|3",
        "<A>;3,0\n<B>;0,0\n<C>;3,0",
        '<A>,3.0\n"<B>",0.0\n<C>,3.000000000000000000e+00',
        '<A>,3.000\n"<B>",0.000\n<C>,3.000',
        '<A>,3,\n"<B>",0,\n<C>,3,\n,,\n',
        "path label\n<A> 3\n<B> 0\n<C> 3",
        "picture,breed\n<A>,3\n<B>,0\n<C>,3",
        "0,1\n<A>,3\n<B>,0\n<C>,3",
        ',0,1\n7,<A>,3\n2,"<B>",0\n5,<C>,3',
        '0,<A>,3\n1,"<B>",0\n2,<C>,3',
        "\tfile\tbreed\n7\t<A>\t3\n2\t<B>\t0\n5\t<C>\t3",
        "Unnamed: 0;file;breed\n7;<A>;3\n2;<B>;0\n5;<C>;3",
        '"","file.name","y"\n"1","<A>",3\n"2","<B>",0\n"3","<C>",3',
        "Label ; Path ; Split\n3 ; <A> ; x\n0 ; <B> ; x\n3 ; <C> ;",
        "3;<A>\n0;<B>\n3;<C>",
        "sep=;\r\npath;label\r\n<A>;3\r\n<B>;0\r\n<C>;3\r\n",
        "sep=\t\npath\tlabel\n<A>\t3\n<B>\t0\n<C>\t3",
        "# train split 2\n<A> 3\n#<A> 4\n<B> 0\n  # more\n<C> 3",
        '# a,"b\npath,label,note\n<A>,3,"one\n\n#two"\n"<B>",0,\n<C>,3,"say ""hi"""',
        "<A>,3\n<B>,0\nd\\é.jpg,3",
        unicodedata.normalize("NFD", "<A>,3\n<B>,0\nd/é.jpg,3"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(text):
    files = listed(text)
    assert (list(files), files.classes) == (NUMBERS, None)


@pytest.mark.parametrize(
    "text",
    [
        "\n<A>\n<B>\n<C>",
        "filename\n<A>\n<B>\n<C>",
        ',path\n0,<A>\n1,"<B>"\n2,<C>',
        '0\n<A>,\n"<B>",\n<C>,',
    ],
)
def test_without_labels_the_names_are_the_payloads(text):
    assert list(listed(text, root=".")) == [(f"./{name}", name) for name in NAMES]


@pytest.mark.parametrize(
    "text",
    [
        "<A>;dog\n<B>;cat\n<C>;dog",
        '<A> dog\n"<B>" cat\n<C> dog',
        'id,image,class,width\n9,<A>,dog,4\n8,"<B>",cat,4\n7,<C>,dog,4',
    ],
)
def test_names_of_classes_become_numbers(text):
    files = listed(text)
    assert (files.classes, files.class_to_idx) == (["cat", "dog"], {"cat": 0, "dog": 1})
    assert list(files) == list(zip(NAMES, [1, 0, 1], strict=True))
    assert list(listed(text, classes=["cat", "NA", "7", "dog"])) == NUMBERS


def test_given_classes_may_look_like_numbers_or_missing_values():
    assert [n for _, n in listed("<A>;NA\n<B>;7.0\n<C>;x", classes=["x", 7, "NA"])] == [2, 1, 0]


def test_columns_are_chosen_by_name_or_number():
    text = "Mask;Photo 2;Age;Kind\n<C>;<A>;3;x\n<C>;<B>;0;y\n<A>;<C>;3;x"
    assert list(listed(text, path_column="photo 2", label_column="Age")) == NUMBERS
    assert list(listed(text, path_column=1, label_column=2)) == NUMBERS
    assert [name for _, name in listed(text, path_column=1, label_column=False)] == NAMES


@pytest.mark.parametrize("header", ["", "path,label\n"])
@pytest.mark.parametrize(
    "names",
    [
        ["gone.jpg", "x;y.jpg", "x|y 2.jpg", "it's 5\" wide.jpg", "a,1.jpg", "gone/7"],
        ["0001", "0002", "my photo", "0003"],
        ["gone.jpg", "#1.jpg", "#gone.jpg"],
        ["gone.heic", "README", "x.dat"],
        ["gone\udce9.jpg", "caf\udce9.jpg"],
    ],
)
def test_odd_names_and_missing_files_keep_their_places(names, header):
    for name in names[1:]:
        if "gone" not in name:
            put(name, b"")
    text = header + "".join(f"{name},{label}\n" for label, name in enumerate(names))
    files = listed(text.encode(errors="surrogateescape"))
    assert list(files) == [(name, label) for label, name in enumerate(names)]


def test_a_label_may_be_the_name_of_a_file_too():
    put("0", b"")
    put("3", b"")
    assert list(listed("<A>;3\n<B>;0\n<C>;3")) == NUMBERS
    assert list(listed("0 3\n3 0")) == [("0", 3), ("3", 0)]
    assert list(listed("0;3\n3;0", path_column=0)) == [("0", 3), ("3", 0)]


def test_a_list_may_start_with_many_missing_files():
    assert len(listed("gone.jpg;1\n" * 150 + "<A>;2\n" * 10)) == 160


def test_another_encoding_is_read_when_it_is_named():
    data = "a.jpg;3\nb, c.jpg;0\nd/é.jpg;3".encode("cp1252")
    assert list(listed(data, encoding="cp1252")) == NUMBERS


@pytest.mark.parametrize(
    ("text", "line", "why"),
    [
        ("<A>,3\n<B>,0\nTotal,13", 3, "names no file"),
        ("path;label\n<A>;3\nTotal;13", 3, "names no file"),
        ("Total,13\n<A>,3", 1, "names no file"),
        ("My report;\n;\npath;label\n<A>;3", 1, "names no file"),
        ("path;label\n(text);(n)\n<A>;3", 2, "names no file"),
        ("path;label\n<A>;3\npath;label\n<B>;0", 3, "names no file"),
        ("path;label\n<A>;3\n;0", 3, "names no file"),
        ("<A>,3\n<C>;0\n<A>,3", 2, "names no file"),
        ("<A> 1\n\n<C>\n", 3, "only one of lines 1 and 3 has a label"),
        ("<A>\n<B> 1\n<C> 2", 1, "only one of lines 1 and 2 has a label"),
        ("<A> 1\n<B>\n<C>", 1, "only one of lines 1 and 2 has a label"),
        ("<A>,cat\n<C>\n<C>", 1, "only one of lines 1 and 2 has a label"),
        ("path;label\n<A>;\n<C>;", 2, "label_column=False"),
        ("<A>;1\n<B>;NaN\n<C>;2", 2, "not a whole number"),
        ("<A>,1\n<C>,about 2\n<C>,2", 2, "not a whole number"),
        ("<A>;1\n<B>;0.5", 2, "not a whole number"),
        ("<A>;1\n<B>;1e999", 2, "not a whole number"),
        ("<A>;999\n<B>;1.000", 2, "may be 1 or 1000"),
        ("<A>;cat\n<B>;7\n<C>;dog", 2, "is a number, unlike most"),
        ("<A>;Cat.\n<B>;cat\n<C>;cat", 1, "is almost 'cat'"),
        ("<A>;cat\n<B>;#N/A", 2, "missing value"),
        ("<A>;1\n<B>;1;2\n<C>;1", 2, "3 cells, not 2"),
        ('<A>;1\n"<B>;1\n<C>;1', 2, "quote out of place"),
        ("<A>;1;2\n<B>;1;2", 1, "label_column=1 or 2 or False"),
        ("file;age;kind\n<A>;1;2", 1, "label_column='age' or 'kind'"),
        ("0;<A>\n1;<B>\n2;<C>", 1, "label_column=0 or False"),
        ("left;right\n<A>;<B>", 1, "path_column='left' or 'right'"),
        ("label;path\n1;0;<A>", 1, "does not name all of the 3 columns"),
        ("path,label\nx/<A>,1", 2, "there is no file 'x/a.jpg'"),
        ("path,label", 1, "no files"),
    ],
)
def test_the_odd_line_is_quoted(text, line, why):
    with pytest.raises(ValueError, match=why) as caught:
        listed(text)
    with open("list.csv", encoding="utf-8") as file:
        assert f"line {line}: {file.read().splitlines()[line - 1]!r}" in str(caught.value)


@pytest.mark.parametrize(
    ("data", "options", "why"),
    [
        (b"\r\n# nothing", {}, "lists no files"),
        (b"a.jpg,1\nd/\xe9.jpg,2", {}, "line 2: .* another encoding"),
        (b"d/\xe9.jpg,2", {}, "line 1: .* another encoding"),
        (b"a.jpg,cat\na.jpg,b\xe9b\xe9", {}, "line 2: .* another encoding"),
        ("a.jpg".encode("utf-16-le"), {}, "line 1: .* byte-order mark"),
        ("a.jpg\na.jpg".encode("utf-16")[:-1], {}, "line 2: .* is not utf-16"),
        (b"a.jpg,cat\na.jpg,cow", {"classes": ["cat"]}, "line 2: .* not one of the classes"),
        (b"a.jpg,cat", {"classes": ["cat", "cat"]}, "more than once"),
        (b"path,y\na.jpg,1", {"label_column": "x"}, "line 1: .* no column for label_column='x'"),
        (b"path,y\na.jpg,1", {"path_column": "y"}, "there is no file '1'"),
        (b"a.jpg,1", {"label_column": 2}, "no column for label_column=2"),
    ],
)
def test_an_unreadable_list_or_a_wrong_argument_is_named(data, options, why):
    with pytest.raises(ValueError, match=why):
        listed(data, **options)


def test_a_first_cell_that_starts_with_a_hash_is_not_always_a_comment():
    colours = listed("colour;path\n#f00;<A>\n# red;<A>\n#00f;<B>\n#f00;<C>")
    assert (list(colours), colours.classes) == (
        list(zip(NAMES, [1, 0, 1], strict=True)),
        ["#00f", "#f00"],
    )
    assert list(listed("#;file;n\n1;<A>;3\n2;<B>;0\n3;<C>;3", label_column="n")) == NUMBERS
    for odd in ("#N/A", "#pug"):
        with pytest.raises(ValueError, match=odd):
            listed(f"breed;path\npug;<A>\npug;<A>\n{odd};<B>\nlab;<C>")


def test_a_coordinate_is_no_label():
    with pytest.raises(ValueError, match="label_column='x' or 'y' or 'breed'"):
        listed("file;x;y;breed\n<A>;1;2;pug\n<B>;3;4;lab")
    assert list(listed("X;w;y\n<A>;1;3\n<B>;1;0\n<C>;1;3")) == NUMBERS


def test_a_header_with_dots_is_no_sample():
    animals = listed("img.src;animal\n<A>;cat\n<B>;dog")
    assert (len(animals), animals.classes) == (2, ["cat", "dog"])
    assert len(listed("gone.png;cat\n<A>;cat\n<B>;dog")) == 3
