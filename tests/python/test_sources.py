import io
import os
import tarfile
from pathlib import Path

import pytest
from cli_support import encode, put
from jetpeg import CenterCrop, FileList, ImageFolder, Loader, TarShards

SMALL = CenterCrop(4, 4)


def test_a_folder_of_classes_passes_over_stray_files():
    images = ["cat/1.JPEG", "cat/z.png", "cat/more/0.jpg", "dog/é.jpg"]
    strays = [
        ".DS_Store",
        "cat/._1.JPEG",
        "cat/notes.txt",
        ".cache/a.jpg",
        "__MACOSX/cat/a.jpg",
        "loose.jpg",
    ]
    for name in images + strays:
        put(f"set/{name}")
    os.symlink("..", "set/dog/up")
    os.mkfifo("set/dog/pipe.jpg")
    folder = ImageFolder(Path("set"))
    assert folder.classes == ["cat", "dog"]
    assert list(folder) == [(f"set/{name}", int(name[0] == "d")) for name in images]
    with pytest.raises(ValueError, match="no folders of images"):
        ImageFolder("set/cat/more")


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


def test_a_list_without_labels_gives_the_names_and_a_mixed_one_is_refused():
    put("set/a.jpg")
    assert list(FileList(put("a.txt", b"\na.jpg\n"), root="set")) == [("set/a.jpg", "a.jpg")]
    for data, text in [
        (b"a.jpg 1\n\nb.jpg\n", "lines 1 and 3"),
        (b"\r\n", "no files"),
        (b"set/a.jpg n01440764", "there is no file"),
        ("a.jpg".encode("utf-16-le"), "byte-order mark"),
    ]:
        with pytest.raises(ValueError, match=text):
            FileList(put("a.txt", data))


def write_members(members, path="a.tar", mode="w"):
    with tarfile.open(path, mode) as shard:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            shard.addfile(member, io.BytesIO(data))


def write_shard(path, labels, mode="w"):
    members = {}
    for label in labels:
        members[f"d.1/._{label}.jpg"] = b"stray"
        parts = {"cls": b"%d\n" % label, "jpg": encode(seed=label), "json": b'{"a": %d}' % label}
        members |= {f"d.1/{label}.{kind}": data for kind, data in parts.items()}
    write_members(members, path, mode)


def test_shards_give_images_with_their_payloads():
    write_shard("s-08.tar", [0, 1])
    write_shard("s-09.tar", [])
    write_shard("s-10.tar", [2])
    for names in ("s-{08..10}.tar", "s-*.tar", [Path("s-08.tar"), "s-10.tar"]):
        assert [(image.read(), label) for image, label in TarShards(names)] == [
            (encode(seed=label), label) for label in range(3)
        ]
    assert TarShards("s-10.tar", "json")[0][1] == {"a": 2}
    assert TarShards("s-10.tar", None)[0][1] == "d.1/2.jpg"


def test_shuffled_ranks_each_read_shards_of_their_own():
    for shard in range(4):
        write_shard(f"{shard}.tar", range(10 * shard, 10 * shard + 6))
    shares = [
        [
            label
            for _, labels in Loader(
                TarShards("*.tar"), 5, SMALL, shuffle=True, rank=rank, world_size=2
            )
            for label in labels
        ]
        for rank in range(2)
    ]
    assert len(set(shares[0] + shares[1])) == 24
    for share in shares:
        assert len({label // 10 for label in share}) == 2
        assert len({label // 10 for label in share[:6]}) == 2


def test_a_sample_with_several_images_needs_a_clear_choice():
    write_members({"0.depth.png": b"depth", "0.jpg": b"photo"})
    assert TarShards("a.tar", None)[0][0].read() == b"photo"
    assert TarShards("a.tar", None, image="depth.png")[0][0].read() == b"depth"
    write_members({"img.001.jpg": b"", "img.002.jpg": b""})
    with pytest.raises(ValueError, match="are one sample"):
        TarShards("a.tar", None)


def test_a_bad_or_missing_label_costs_only_its_sample():
    write_members({f"{key}.jpg": encode() for key in range(3)} | {"0.cls": b"", "2.cls": b"7"})
    (batch,) = Loader(TarShards("a.tar"), 3, SMALL, on_error=None)
    assert batch.payloads.tolist() == [7]
    assert [error.name for error, _ in batch.skipped] == ["a.tar:0.jpg", "a.tar:1.jpg"]


def test_a_shard_that_cannot_be_read_is_named():
    write_shard("a.tar.gz", [1], "w:gz")
    write_shard("b.tar", [1, 2])
    put("cut.tar", Path("b.tar").read_bytes()[:3000])
    put("short.tar", Path("b.tar").read_bytes()[:2100])
    for arguments, text in [
        (["a.tar.gz"], "uncompressed"),
        (["cut.tar"], "whole"),
        (["short.tar"], "breaks off at byte 2048"),
        (["b.tar", "txt"], r"no \.txt"),
    ]:
        with pytest.raises(ValueError, match=text):
            TarShards(*arguments)
    with pytest.raises(FileNotFoundError):
        TarShards("gone-*.tar")
