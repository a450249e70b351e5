#include "engine/devices/cuda/modules.h"

#include "engine/devices/kernel_cache.h"

namespace opscope::cuda {

CUfunction Modules::function(const std::shared_ptr<const DeviceSource>& source) {
    if (const auto known = m_byAddress.find(source.get()); known != m_byAddress.end()) {
        return known->second;
    }
    if (const auto known = m_byText.find(source->text); known != m_byText.end()) {
        return known->second.function;
    }
    const RelaxedCapture relaxed(m_queue);
    const Driver& driver = m_queue.driver();
    Loaded loaded{source, load(*source)};
    // Under lazy loading, this is what puts the kernel on the device.
    CUfunction entry = nullptr;
    driver.check(driver.cuModuleGetFunction(&entry, loaded.module.get(), source->entryName.c_str()),
                 "cuModuleGetFunction");
    loaded.function = entry;
    m_byText.emplace(source->text, std::move(loaded));
    m_byAddress.emplace(source.get(), entry);
    return entry;
}

Owned<CUmodule> Modules::load(const DeviceSource& source) {
    const Driver& driver = m_queue.driver();
    const KernelCacheEntry entry(m_compiler.identity() + "\n" + source.text, "cubin");
    CUmodule module = nullptr;
    if (const auto cached = entry.read(); cached && driver.cuModuleLoadData(&module, cached->data()) == CUDA_SUCCESS) {
        ++m_counts.cached;
    } else {
        const std::string cubin = m_compiler.compile(source);
        driver.check(driver.cuModuleLoadData(&module, cubin.data()), "cuModuleLoadData");
        ++m_counts.compiled;
        entry.write(cubin);
    }
    return {module, driver.cuModuleUnload};
}

} // namespace opscope::cuda
