// What timing adds to a RocksDB Get that reads one block from the page cache: `gets DIRECTORY`.
// Three handles on one database take turns. It prints each one's median gap to the plain one.
#include "../../../docs/examples/rocksdb_fs.hpp"

#include <rocksdb/db.h>
#include <rocksdb/statistics.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr unsigned kKeys = 20000;
constexpr unsigned kBatch = 500;
constexpr size_t kRounds = 151;

static void check(const rocksdb::Status &status)
{
    if (!status.ok()) {
        std::fprintf(stderr, "%s\n", status.ToString().c_str());
        std::exit(1);
    }
}

static void fill(const rocksdb::Options &options, const char *path)
{
    rocksdb::DB *db = nullptr;
    check(rocksdb::DB::Open(options, path, &db));
    for (unsigned key = 0; key < kKeys; key++)
        check(db->Put(rocksdb::WriteOptions(), std::to_string(key), std::string(100, 'x')));
    check(db->CompactRange(rocksdb::CompactRangeOptions(), nullptr, nullptr));
    delete db;
}

static double batch_ns(rocksdb::DB &db, unsigned first)
{
    std::string value;
    iolat_time start = iolat_now();
    for (unsigned i = 0; i < kBatch; i++)
        check(db.Get(rocksdb::ReadOptions(), std::to_string((first + i) * 7919 % kKeys), &value));
    return static_cast<double>(iolat_elapsed_ns(start)) / kBatch;
}

int main(int argc, char **argv)
{
    iolat_registry *registry = iolat_registry_create(nullptr, 0);
    if (argc != 2 || !registry)
        return 2;
    rocksdb::BlockBasedTableOptions table;
    table.no_block_cache = true;
    std::array<rocksdb::Options, 3> options;
    for (rocksdb::Options &each : options) {
        each.create_if_missing = true;
        each.compression = rocksdb::kNoCompression;
        each.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    }
    fill(options[0], argv[1]);
    std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(
        std::make_shared<iolat_rocksdb::FileSystem>(rocksdb::FileSystem::Default(), registry));
    options[1].env = env.get();
    options[2].statistics = rocksdb::CreateDBStatistics(); // its default level has the timers
    std::array<rocksdb::DB *, 3> dbs{};
    for (size_t i = 0; i < dbs.size(); i++)
        check(rocksdb::DB::OpenForReadOnly(options[i], argv[1], &dbs[i]));

    std::array<std::vector<double>, 3> added;
    for (size_t round = 0; round < kRounds; round++) {
        std::array<double, 3> ns{};
        for (size_t turn = 0; turn < 3; turn++) {
            size_t which = (round + turn * (1 + round % 2)) % 3;
            ns[which] = batch_ns(*dbs[which], static_cast<unsigned>(round * 3 + turn) * kBatch);
        }
        for (size_t i = 0; i < 3; i++)
            added[i].push_back(ns[i] - (i ? ns[0] : 0));
    }
    for (size_t i = 0; i < 3; i++) {
        std::sort(added[i].begin(), added[i].end());
        std::printf("%.1f\n", added[i][kRounds / 2]);
        delete dbs[i];
    }
    iolat_registry_close(registry);
}
