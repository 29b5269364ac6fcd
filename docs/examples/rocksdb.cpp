// RocksDB with latency histograms: writes some keys durably, flushes them, and reads them back.
//
//     c++ -std=c++17 rocksdb.cpp $(pkg-config --cflags --libs iolat) -lrocksdb -o example
//     ./example /dev/shm/rocksdb /var/tmp/db
//     iolat report /dev/shm/rocksdb
#include "rocksdb_fs.hpp"

#include <rocksdb/db.h>

#include <cerrno>
#include <cstdio>

static rocksdb::Status work(rocksdb::DB &db)
{
    rocksdb::WriteOptions durably;
    durably.sync = true;
    rocksdb::Status status;
    std::string value(5000, 'x');
    for (int key = 0; key < 200 && status.ok(); key++)
        status = db.Put(durably, std::to_string(key), value);
    if (status.ok())
        status = db.Flush(rocksdb::FlushOptions());
    for (int key = 0; key < 200 && status.ok(); key++)
        status = db.Get(rocksdb::ReadOptions(), std::to_string(key), &value);
    return status;
}

int main(int argc, char **argv)
{
    iolat_registry *registry = argc == 3 ? iolat_registry_create(argv[1], 0) : nullptr;
    if (!registry) {
        std::fprintf(stderr, "%s\n",
                     argc == 3 ? iolat_registry_strerror(errno)
                               : "usage: example REGISTRY DATABASE");
        return 1;
    }
    std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(
        std::make_shared<iolat_rocksdb::FileSystem>(rocksdb::FileSystem::Default(), registry));
    rocksdb::Options options;
    options.env = env.get();
    options.create_if_missing = true;

    rocksdb::DB *db = nullptr;
    rocksdb::Status status = rocksdb::DB::Open(options, argv[2], &db);
    if (status.ok())
        status = work(*db);
    delete db;
    iolat_registry_close(registry);
    std::printf("%s\n", status.ToString().c_str());
    return status.ok() ? 0 : 1;
}
