#include "engine/devices/cuda/blas.h"

#include "engine/devices/cuda/queue.h"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace opscope::cuda {
namespace {

/// Given none, cuBLAS would add allocation nodes to a graph, which the body of a loop may not hold.
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

constexpr const char* kOutOfMemory = "out of memory: the GPU has no room for cuBLAS's workspace";

struct Api {
    explicit Api(const VendorLibrary& library){OPSCOPE_CUBLAS(OPSCOPE_BIND_EXPORT)}

    OPSCOPE_CUBLAS(OPSCOPE_DECLARE_EXPORT) // NOLINT(readability-identifier-naming): the names are NVIDIA's
};

} // namespace

std::optional<MatrixProducts> asMatrixProducts(const Shape& left, const Shape& right, const Shape& result) {
    if (left.count() == 0 || right.count() == 0 || result.count() == 0) {
        return std::nullopt;
    }
    std::int64_t rows = left.rank() > 1 ? left.size(left.rank() - 2) : 1;
    const std::int64_t inner = left.size(left.rank() - 1);
    const std::int64_t columns = right.rank() > 1 ? right.size(right.rank() - 1) : 1;
    std::int64_t batch = result.count() / (rows * columns);
    const std::int64_t leftBatch = left.count() / (rows * inner);
    const std::int64_t rightBatch = right.count() / (inner * columns);
    if ((leftBatch != 1 && leftBatch != batch) || (rightBatch != 1 && rightBatch != batch)) {
        return std::nullopt;
    }
    if (rightBatch == 1) {
        // One tall product is faster than many that share their right operand.
        rows *= std::exchange(batch, 1);
    }
    if (std::max({rows, inner, columns, batch}) > std::numeric_limits<int>::max()) {
        return std::nullopt;
    }
    return MatrixProducts{static_cast<int>(rows),
                          static_cast<int>(inner),
                          static_cast<int>(columns),
                          static_cast<int>(batch),
                          leftBatch == batch || batch == 1 ? rows * inner : 0,
                          inner * columns};
}

/// Its math mode stays the default, which keeps every bit of float32: TF32 has to be asked for.
class Blas::Handle {
public:
    Handle(const VendorLibrary& library, Queue& queue) : m_api(library), m_queue(queue) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    ~Handle() {
        // Once the driver has shut down, at the end of the process, so has cuBLAS.
        if (m_handle != nullptr && m_queue.tryEnter()) {
            m_api.cublasDestroy_v2(m_handle);
        }
        m_queue.release(m_workspace);
    }

    cublasStatus_t create() {
        m_workspace = m_queue.allocate(kWorkspaceBytes);
        cublasHandle_t handle = nullptr;
        const cublasStatus_t status =
            m_workspace == nullptr ? CUBLAS_STATUS_ALLOC_FAILED : m_api.cublasCreate_v2(&handle);
        m_handle = status == CUBLAS_STATUS_SUCCESS ? handle : nullptr;
        return status;
    }

    template <typename T>
    void multiply(const WorkLabel& label, const MatrixProducts& sizes, const void* const* inputs, void* output) {
        m_queue.submit(label, [&](CUstream stream) {
            use(stream);
            const T one = 1;
            const T zero = 0;
            // cuBLAS is column-major, so it sees each matrix transposed, and (A B)' = B' A'.
            check(gemm<T>()(m_handle, CUBLAS_OP_N, CUBLAS_OP_N, sizes.columns, sizes.rows, sizes.inner, &one,
                            static_cast<const T*>(inputs[1]), sizes.columns, sizes.rightStride,
                            static_cast<const T*>(inputs[0]), sizes.inner, sizes.leftStride, &zero,
                            static_cast<T*>(output), sizes.columns, std::int64_t{sizes.rows} * sizes.columns,
                            sizes.batch),
                  "cuBLAS's matrix product");
        });
    }

private:
    template <typename T>
    auto gemm() const {
        if constexpr (std::is_same_v<T, float>) {
            return m_api.cublasSgemmStridedBatched;
        } else {
            return m_api.cublasDgemmStridedBatched;
        }
    }

    void use(CUstream stream) {
        if (stream != m_stream) {
            // Setting the stream drops the workspace.
            m_stream = nullptr;
            check(m_api.cublasSetStream_v2(m_handle, stream), "cublasSetStream");
            check(m_api.cublasSetWorkspace_v2(m_handle, m_workspace, kWorkspaceBytes), "cublasSetWorkspace");
            m_stream = stream;
        }
    }

    void check(cublasStatus_t status, const char* call) const {
        if (status == CUBLAS_STATUS_SUCCESS) {
            return;
        }
        const std::string problem = fmt::format("{} failed with status {}", call, static_cast<int>(status));
        if (m_queue.isCapturing() || status == CUBLAS_STATUS_ALLOC_FAILED) {
            throw Unavailable(problem);
        }
        // The status does not tell whether the device is lost, but the driver does.
        m_queue.synchronize();
        throw RunError(problem);
    }

    Api m_api;
    Queue& m_queue;
    cublasHandle_t m_handle = nullptr;
    void* m_workspace = nullptr;
    CUstream m_stream = nullptr;
};

Blas::Blas(LibrarySearch search, Queue& queue) : m_search(std::move(search)), m_queue(queue) {}

Blas::~Blas() = default;

void Blas::open() {
    const RelaxedCapture relaxed(m_queue);
    cublasStatus_t status = CUBLAS_STATUS_NOT_INITIALIZED;
    try {
        const auto paths = m_search.candidates(Library::Cublas, m_queue.driver().version.major());
        openFirst(paths, {}, [&](const VendorLibrary& library) {
            auto handle = std::make_unique<Handle>(library, m_queue);
            status = handle->create();
            if (status != CUBLAS_STATUS_SUCCESS) {
                throw Unavailable("cuBLAS does not start");
            }
            m_handle = std::move(handle);
        });
    } catch (const Unavailable&) {
        if (status == CUBLAS_STATUS_ALLOC_FAILED) {
            throw Unavailable(kOutOfMemory);
        }
    }
    m_wasSearchedFor = true;
}

LibraryCall Blas::prepare(const OpCall& call) {
    if (call.op != OpCode::MatMul || !isFloat(call.output.dtype)) {
        return {};
    }
    const auto products = asMatrixProducts(call.input(0).shape, call.input(1).shape, call.output.shape);
    if (products && !m_wasSearchedFor) {
        open();
    }
    if (!products || !m_handle) {
        return {};
    }
    const auto multiply = call.output.dtype == DType::Float32 ? &Handle::multiply<float> : &Handle::multiply<double>;
    return [handle = m_handle.get(), multiply, sizes = *products](const WorkLabel& label, const void* const* inputs,
                                                                  void* output) {
        (handle->*multiply)(label, sizes, inputs, output);
    };
}

} // namespace opscope::cuda
