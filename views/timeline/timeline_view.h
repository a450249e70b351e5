#pragma once

#include "engine/store/session.h"
#include "views/results/result_view.h"

#include <QFutureWatcher>

#include <memory>
#include <optional>

namespace opscope {
class TimelineLayout;
}

namespace opscope::views {

class TimelinePlot;

/// What each thread and device did over one traced call of the selected point.
class TimelineView : public ResultView {
    Q_OBJECT

public:
    TimelineView(Document& document, Results& results);

protected:
    QString present() override;
    void markSelection() override;
    void prepareExport() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    /// Null, with the reason, if there is no timeline.
    struct Loaded {
        std::shared_ptr<const TimelineLayout> layout;
        QString whyNot;
    };

    QString presentTimeline();
    /// Starts on the selected point's timeline, unless that is the one in hand.
    void load();

    TimelinePlot* m_plot;
    QWidget* m_zoomButtons;
    /// With the start of its session, as a deleted point's id can come again.
    std::optional<std::pair<PointId, std::string>> m_loadedPoint;
    QFutureWatcher<Loaded> m_loading;
};

} // namespace opscope::views
