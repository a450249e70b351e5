#pragma once

#include "engine/store/session.h"
#include "views/results/result_view.h"

#include <QFutureWatcher>

#include <memory>
#include <optional>
#include <tuple>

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
    /// A deleted point's id can come again, but not with the same start of its session and time of set-up.
    std::optional<std::tuple<PointId, std::string, std::optional<double>>> m_loadedPoint;
    QFutureWatcher<Loaded> m_loading;
};

} // namespace opscope::views
