#include "engine/sweeps/sweep_protocol.h"

#include "engine/errors.h"

namespace opscope {

void putMessage(WireWriter& writer, const SweepJob& job) {
    writer.put(job.settings, job.body.needsProgram);
    for (const std::string* text :
         {&job.body.structure, &job.body.attributes, &job.scratchFolder, &job.workload, &job.workloadFolder}) {
        writer.putText(*text);
    }
    putSites(writer, job.sites);
}

SweepJob getSweepJob(WireReader& reader) {
    SweepJob job;
    reader.getInto(job.settings, job.body.needsProgram);
    for (std::string* text :
         {&job.body.structure, &job.body.attributes, &job.scratchFolder, &job.workload, &job.workloadFolder}) {
        *text = reader.getText();
    }
    job.sites = getSites(reader);
    return job;
}

void putMessage(WireWriter& writer, const PlannedJob& job) {
    putSites(writer, job.sites);
    writer.put(job.allocationSite, job.releaseSite, job.functions.size());
    for (const auto& [site, row] : job.functions) {
        writer.put(site, row.workers);
        writer.putTexts({row.node, row.executor, row.storage});
    }
}

PlannedJob getPlannedJob(WireReader& reader) {
    PlannedJob job{getSites(reader)};
    reader.getInto(job.allocationSite, job.releaseSite);
    for (auto left = reader.get<std::size_t>(); left > 0; --left) {
        const auto site = reader.get<SiteId>();
        const auto workers = reader.get<int>();
        const std::vector<std::string> texts = reader.getTexts();
        job.functions[site] = {
            .node = texts.at(0), .executor = texts.at(1), .storage = texts.at(2), .workers = workers};
    }
    return job;
}

void putMessage(WireWriter& writer, const WorkerTrace& trace) {
    writer.putList(trace.totals);
    writer.putList(trace.events);
    writer.putList(trace.busy);
    writer.putList(trace.functions);
    writer.put(trace.processorNs, trace.peakBytes);
}

WorkerTrace getWorkerTrace(WireReader& reader) {
    return {
        reader.getList<Tracer::Total>(),  reader.getList<Tracer::Event>(), reader.getList<KernelActivity::Stretch>(),
        reader.getList<FunctionTotals>(), reader.get<std::int64_t>(),      reader.get<std::int64_t>()};
}

void putCapture(WireWriter& writer, const Tensor& tensor) {
    writer.putList(tensor.rowStarts ? *tensor.rowStarts : std::vector<std::int64_t>());
    writer.put(tensor.type.rank());
    writer.putTensor(tensor);
}

void lendCapture(WireReader& reader, Tensor& tensor) {
    std::vector<std::int64_t> starts = reader.getList<std::int64_t>();
    tensor.rowStarts = starts.empty() ? nullptr : std::make_shared<const std::vector<std::int64_t>>(std::move(starts));
    tensor.type.shape = {};
    for (auto axes = reader.get<int>(); axes > 0; --axes) {
        tensor.type.shape.append(Dim{});
    }
    reader.lendTensor(tensor);
}

void putCurrentError(WireWriter& writer, const std::string& node) {
    const auto put = [&](SweepAnswer kind, const Error& error) {
        writer.clear();
        writer.put(kind);
        writer.putTexts({error.node().empty() ? node : error.node(), error.problem()});
    };
    try {
        throw;
    } catch (const Unavailable& error) {
        put(SweepAnswer::Unavailable, error);
    } catch (const InputError& error) {
        put(SweepAnswer::BadInput, error);
    } catch (const Error& error) {
        put(SweepAnswer::Failed, error);
    } catch (const std::bad_alloc&) {
        put(SweepAnswer::Unavailable, Error("the machine has no memory left"));
    } catch (const std::exception& error) {
        put(SweepAnswer::Failed, Error(error.what()));
    }
}

void throwIfFailed(WireReader& reader) {
    const auto kind = reader.get<SweepAnswer>();
    if (kind == SweepAnswer::Done) {
        return;
    }
    const std::vector<std::string> texts = reader.getTexts();
    if (kind == SweepAnswer::Unavailable) {
        throw Unavailable(texts.at(0), texts.at(1));
    }
    if (kind == SweepAnswer::BadInput) {
        throw InputError(texts.at(0), texts.at(1));
    }
    throw RunError(texts.at(0), texts.at(1));
}

} // namespace opscope
