#include "engine/selftest/sample_files.h"

#include "engine/store/database.h"

#include <fmt/core.h>

namespace opscope {
namespace {

using namespace std::string_literals;

/// 1.5 and -2.0, little-endian.
std::string twoFloats() {
    return "\x00\x00\xc0\x3f\x00\x00\x00\xc0"s;
}

/// The mark, version 1.0, and a header of 118 bytes, after which the data is aligned.
std::string npyFile() {
    return "\x93NUMPY\x01\x00\x76\x00"s +
           fmt::format("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }") + twoFloats();
}

/// A length and its checksum, then a tf.train.Example and its checksum.
std::string tfRecord() {
    return "\x15\x00\x00\x00\x00\x00\x00\x00\xd6\xab\x6b\x2b"s + "\x0a\x13\x0a\x11\x0a\x01x\x12\x0c\x12\x0a\x0a\x08" +
           twoFloats() + "\x2b\xdb\x5f\xbb";
}

} // namespace

std::shared_ptr<const TemporaryFolder> writeSampleFiles() {
    auto folder = std::make_shared<const TemporaryFolder>();
    writeFileAtomically(folder->path() / "rows.npy", npyFile());
    writeFileAtomically(folder->path() / "rows.csv", "a,b\n1.5,-2\n3.25,4\n");
    writeFileAtomically(folder->path() / "more.csv", "a,b\n0.5,7\n");
    writeFileAtomically(folder->path() / "rows.tfrecord", tfRecord() + tfRecord());
    Database(folder->path() / "rows.db")
        .execute("create table samples (a, b); insert into samples values (1.5, -2), (3.25, 4)");
    return folder;
}

} // namespace opscope
