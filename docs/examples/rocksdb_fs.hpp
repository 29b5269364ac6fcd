// A RocksDB FileSystem with latency histograms for the WAL, SST files and the manifest.
//
//     iolat_registry *registry = iolat_registry_create("/dev/shm/rocksdb", 0);
//     std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(
//         std::make_shared<iolat_rocksdb::FileSystem>(rocksdb::FileSystem::Default(), registry));
//     options.env = env.get();
//
// The registry must outlive the database. rocksdb.cpp is a whole program. Reads and writes of
// mapped files (allow_mmap_reads, allow_mmap_writes) wait for the disk later, where this cannot see
// it.
#ifndef IOLAT_ROCKSDB_FS_HPP
#define IOLAT_ROCKSDB_FS_HPP

#include <iolat/iolat.h>

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace iolat_rocksdb
{

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

// One kind of operation on one file.
class Timer
{
  public:
    Timer(iolat_registry *registry, const char *object, const char *io_type, std::string path)
        : registry_(registry), path_(std::move(path)),
          series_(iolat_registry_pg_series(registry, nullptr, object, nullptr, io_type))
    {
    }

    // Times call(). bytes() is asked afterwards. A failure leaves its cause in errno.
    template <typename Call, typename Bytes>
    IOStatus operator()(int64_t offset, Call call, Bytes bytes) const
    {
        iolat_op op = iolat_begin(registry_, series_);
        IOStatus status = call();
        iolat_end_at(op, status.ok() ? static_cast<int64_t>(bytes()) : -1, offset, path_.c_str());
        return status;
    }

    template <typename Call> IOStatus operator()(Call call) const
    {
        return (*this)(-1, call, [] { return 0; });
    }

    // An operation that ends in a callback. If that never comes, the last copy cancels it.
    std::shared_ptr<iolat_async> Begin() const
    {
        std::shared_ptr<iolat_async> async(new iolat_async, [](iolat_async *dropped) {
            iolat_async_cancel(dropped);
            delete dropped;
        });
        iolat_async_begin(registry_, series_, async.get());
        return async;
    }

    const std::string &path() const
    {
        return path_;
    }

  private:
    iolat_registry *registry_;
    std::string path_;
    int series_;
};

inline const char *ObjectOf(std::string_view path)
{
    std::string_view name = path.substr(path.rfind('/') + 1);
    std::string_view extension = name.substr(name.rfind('.') + 1);
    if (name.rfind("MANIFEST-", 0) == 0)
        return "manifest";
    return extension == "log"    ? "wal"
           : extension == "sst"  ? "sst"
           : extension == "blob" ? "blob"
                                 : "other";
}

class SequentialFile : public rocksdb::FSSequentialFileOwnerWrapper
{
  public:
    SequentialFile(std::unique_ptr<FSSequentialFile> file, iolat_registry *registry,
                   const std::string &path)
        : FSSequentialFileOwnerWrapper(std::move(file)),
          reads_(registry, ObjectOf(path), IOLAT_IO_READ, path)
    {
    }

    IOStatus Read(size_t size, const IOOptions &options, Slice *result, char *scratch,
                  IODebugContext *debug) override
    {
        return reads_(
            -1, [&] { return target()->Read(size, options, result, scratch, debug); },
            [&] { return result->size(); });
    }

    IOStatus PositionedRead(uint64_t offset, size_t size, const IOOptions &options, Slice *result,
                            char *scratch, IODebugContext *debug) override
    {
        return reads_(
            static_cast<int64_t>(offset),
            [&] { return target()->PositionedRead(offset, size, options, result, scratch, debug); },
            [&] { return result->size(); });
    }

  private:
    Timer reads_;
};

class RandomAccessFile : public rocksdb::FSRandomAccessFileOwnerWrapper
{
  public:
    RandomAccessFile(std::unique_ptr<FSRandomAccessFile> file, iolat_registry *registry,
                     const std::string &path)
        : FSRandomAccessFileOwnerWrapper(std::move(file)),
          reads_(registry, ObjectOf(path), IOLAT_IO_READ, path),
          batches_(registry, ObjectOf(path), "multiread", path)
    {
    }

    IOStatus Read(uint64_t offset, size_t size, const IOOptions &options, Slice *result,
                  char *scratch, IODebugContext *debug) const override
    {
        return reads_(
            static_cast<int64_t>(offset),
            [&] { return target()->Read(offset, size, options, result, scratch, debug); },
            [&] { return result->size(); });
    }

    // A batch is one operation, in a series of its own. It fails if any of its reads does.
    IOStatus MultiRead(rocksdb::FSReadRequest *requests, size_t count, const IOOptions &options,
                       IODebugContext *debug) override
    {
        return batches_(
            -1, [&] { return target()->MultiRead(requests, count, options, debug); },
            [&] {
                int64_t bytes = 0;
                for (size_t i = 0; i < count && bytes >= 0; i++)
                    bytes = requests[i].status.ok()
                                ? bytes + static_cast<int64_t>(requests[i].result.size())
                                : -1;
                return bytes;
            });
    }

    IOStatus ReadAsync(rocksdb::FSReadRequest &request, const IOOptions &options,
                       std::function<void(const rocksdb::FSReadRequest &, void *)> callback,
                       void *argument, void **handle, rocksdb::IOHandleDeleter *deleter,
                       IODebugContext *debug) override
    {
        auto timed = [callback = std::move(callback), async = reads_.Begin(),
                      path = reads_.path()](const rocksdb::FSReadRequest &done, void *context) {
            if (done.status.IsAborted())
                iolat_async_cancel(async.get());
            iolat_async_end_at(async.get(),
                               done.status.ok() ? static_cast<int64_t>(done.result.size()) : -1,
                               static_cast<int64_t>(done.offset), path.c_str());
            callback(done, context);
        };
        return target()->ReadAsync(request, options, std::move(timed), argument, handle, deleter,
                                   debug);
    }

  private:
    Timer reads_;
    Timer batches_;
};

class WritableFile : public rocksdb::FSWritableFileOwnerWrapper
{
  public:
    WritableFile(std::unique_ptr<FSWritableFile> file, iolat_registry *registry,
                 const std::string &path)
        : FSWritableFileOwnerWrapper(std::move(file)),
          writes_(registry, ObjectOf(path), IOLAT_IO_WRITE, path),
          syncs_(registry, ObjectOf(path), IOLAT_IO_FSYNC, path),
          writebacks_(registry, ObjectOf(path), IOLAT_IO_WRITEBACK, path)
    {
    }

    IOStatus Append(const Slice &data, const IOOptions &options, IODebugContext *debug) override
    {
        return Write(-1, data, [&] { return target()->Append(data, options, debug); });
    }

    IOStatus Append(const Slice &data, const IOOptions &options,
                    const rocksdb::DataVerificationInfo &check, IODebugContext *debug) override
    {
        return Write(-1, data, [&] { return target()->Append(data, options, check, debug); });
    }

    IOStatus PositionedAppend(const Slice &data, uint64_t offset, const IOOptions &options,
                              IODebugContext *debug) override
    {
        return Write(static_cast<int64_t>(offset), data,
                     [&] { return target()->PositionedAppend(data, offset, options, debug); });
    }

    IOStatus PositionedAppend(const Slice &data, uint64_t offset, const IOOptions &options,
                              const rocksdb::DataVerificationInfo &check,
                              IODebugContext *debug) override
    {
        return Write(static_cast<int64_t>(offset), data, [&] {
            return target()->PositionedAppend(data, offset, options, check, debug);
        });
    }

    IOStatus Sync(const IOOptions &options, IODebugContext *debug) override
    {
        return syncs_([&] { return target()->Sync(options, debug); });
    }

    IOStatus Fsync(const IOOptions &options, IODebugContext *debug) override
    {
        return syncs_([&] { return target()->Fsync(options, debug); });
    }

    IOStatus RangeSync(uint64_t offset, uint64_t size, const IOOptions &options,
                       IODebugContext *debug) override
    {
        return writebacks_([&] { return target()->RangeSync(offset, size, options, debug); });
    }

  private:
    template <typename Call> IOStatus Write(int64_t offset, const Slice &data, Call call)
    {
        return writes_(offset, call, [&] { return data.size(); });
    }

    Timer writes_;
    Timer syncs_;
    Timer writebacks_;
};

class Directory : public rocksdb::FSDirectoryWrapper
{
  public:
    Directory(std::unique_ptr<FSDirectory> directory, iolat_registry *registry,
              const std::string &path)
        : FSDirectoryWrapper(std::move(directory)),
          syncs_(registry, "directory", IOLAT_IO_FSYNC, path)
    {
    }

    IOStatus Fsync(const IOOptions &options, IODebugContext *debug) override
    {
        return syncs_([&] { return FSDirectoryWrapper::Fsync(options, debug); });
    }

    IOStatus FsyncWithDirOptions(const IOOptions &options, IODebugContext *debug,
                                 const rocksdb::DirFsyncOptions &reason) override
    {
        return syncs_(
            [&] { return FSDirectoryWrapper::FsyncWithDirOptions(options, debug, reason); });
    }

  private:
    Timer syncs_;
};

class FileSystem : public rocksdb::FileSystemWrapper
{
  public:
    FileSystem(const std::shared_ptr<rocksdb::FileSystem> &inner, iolat_registry *registry)
        : FileSystemWrapper(inner), registry_(registry)
    {
    }

    const char *Name() const override
    {
        return "iolat";
    }

    IOStatus NewSequentialFile(const std::string &path, const rocksdb::FileOptions &options,
                               std::unique_ptr<rocksdb::FSSequentialFile> *file,
                               IODebugContext *debug) override
    {
        return Wrap<SequentialFile>(target()->NewSequentialFile(path, options, file, debug), path,
                                    file);
    }

    IOStatus NewRandomAccessFile(const std::string &path, const rocksdb::FileOptions &options,
                                 std::unique_ptr<rocksdb::FSRandomAccessFile> *file,
                                 IODebugContext *debug) override
    {
        return Wrap<RandomAccessFile>(target()->NewRandomAccessFile(path, options, file, debug),
                                      path, file);
    }

    IOStatus NewWritableFile(const std::string &path, const rocksdb::FileOptions &options,
                             std::unique_ptr<rocksdb::FSWritableFile> *file,
                             IODebugContext *debug) override
    {
        return Wrap<WritableFile>(target()->NewWritableFile(path, options, file, debug), path,
                                  file);
    }

    IOStatus ReopenWritableFile(const std::string &path, const rocksdb::FileOptions &options,
                                std::unique_ptr<rocksdb::FSWritableFile> *file,
                                IODebugContext *debug) override
    {
        return Wrap<WritableFile>(target()->ReopenWritableFile(path, options, file, debug), path,
                                  file);
    }

    IOStatus ReuseWritableFile(const std::string &path, const std::string &old_path,
                               const rocksdb::FileOptions &options,
                               std::unique_ptr<rocksdb::FSWritableFile> *file,
                               IODebugContext *debug) override
    {
        return Wrap<WritableFile>(target()->ReuseWritableFile(path, old_path, options, file, debug),
                                  path, file);
    }

    IOStatus NewDirectory(const std::string &path, const IOOptions &options,
                          std::unique_ptr<rocksdb::FSDirectory> *directory,
                          IODebugContext *debug) override
    {
        return Wrap<Directory>(target()->NewDirectory(path, options, directory, debug), path,
                               directory);
    }

  private:
    template <typename Timed, typename File>
    IOStatus Wrap(IOStatus opened, const std::string &path, std::unique_ptr<File> *file) const
    {
        if (opened.ok())
            *file = std::make_unique<Timed>(std::move(*file), registry_, path);
        return opened;
    }

    iolat_registry *registry_;
};

} // namespace iolat_rocksdb

#endif
