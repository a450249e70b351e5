#pragma once

#include "engine/store/session.h"
#include "views/form/form.h"

#include <QScrollArea>

#include <optional>

namespace opscope::views {

class Document;
class Results;
class RunPlace;

/// Edits parameters and sweeps. Its sliders try values out: they have one point measured, and edit nothing.
class ParametersPanel : public QScrollArea {
    Q_OBJECT

public:
    ParametersPanel(Document& document, const Results& results, const RunPlace& place);

    void editSweep();
    /// Nothing is measured live during a run, as the two would disturb each other.
    void setRunning(bool isRunning);
    /// Both answer the last `pointWanted`.
    void showPoint(const Point& point);
    void showFailure(const QString& reason);

signals:
    /// The workload has the values to measure at, and no sweep.
    void pointWanted(const Workload& workload, const QString& strategy, const QString& device);
    void pointNotWanted();

private:
    /// The document's, with the sliders' values.
    Workload triedWorkload() const;
    void followDocument();
    void followSelectedPoint();
    void followPlace();
    /// A launcher may put each point into a cluster's queue, where stopping it does not take it out.
    bool waitsInQueue() const;
    void followChoice();
    void measure();
    void dropReading();
    void refresh();
    void addSliders(Fields& fields);
    QStringList seriesChoices() const;
    Field seriesField();
    void addReading(Fields& fields) const;
    void addButtons(Fields& fields);

    Document& m_document;
    const Results& m_results;
    const RunPlace& m_place;
    Form* m_form;
    /// The document's parameters when the sliders left them, and where they are now.
    Params m_ownValues;
    Params m_triedValues;
    QString m_strategy = "graph";
    QString m_device = "cpu";
    std::optional<PointId> m_followedPoint;
    /// What is being measured, or has been.
    std::optional<Workload> m_asked;
    std::optional<Point> m_reading;
    QString m_failure;
    bool m_isRunning = false;
};

} // namespace opscope::views
