#pragma once

#include "views/results/exportable.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QPushButton;
class QStackedLayout;

namespace opscope::views {

class Document;
class Results;
struct OpKey;

/// One view of the session on show. It redraws only while it is in sight, because during a run the window shares the
/// processor with what is being timed.
class ResultView : public QWidget, public Exportable {
    Q_OBJECT

public:
    ResultView(Document& document, Results& results);

    /// The view's lists and buttons, in a strip for the caller to place.
    QWidget* controls() const { return m_controls; }
    /// Picks an entry of the list of that name, by its data or its text. Throws an InputError that names the choices.
    void choose(const QString& list, const QString& entry);
    /// Whether it only says why it has nothing to show.
    bool isEmpty() const;

signals:
    void exportWanted();

protected:
    /// Shows the results as they are now, in the current colours, and marks the selection. Where there is nothing to
    /// show, it returns why and what to do next. It may throw an Error.
    virtual QString present() = 0;
    /// The selected nodes or op have changed.
    virtual void markSelection() {}

    /// What fills the view unless it is empty.
    void setContent(QWidget* content);
    void addControl(QWidget* control);
    /// A list in the strip. Choosing from it refreshes the view, and choose() knows it by `name`.
    QComboBox* addList(const QString& name, const QString& meaning);
    void refresh();
    /// The session and, if it is wanted, the selected point in words, for the top of an export.
    QString exportHeading(bool withPoint) const;
    /// The devices and the data mode, which every figure has to be read with.
    QString conditions() const;
    /// Whether the op is selected, or is a fused kernel that runs a selected op at the selected point, or belongs to
    /// the selected host op of a trace.
    bool isMarked(const OpKey& op) const;
    /// Why there is no point with figures, or nothing if there is one. `purpose` ends "Press Run to …".
    QString whyNoPoint(const QString& purpose) const;

    /// Whether the session on show is an imported trace, which has no workload.
    bool showsTrace() const;
    /// What a view says in place of something that a trace has none of, such as "sweep".
    static QString traceLacks(const QString& what);

    Document& document() const { return m_document; }
    Results& results() const { return m_results; }

    void prepareExport() override;
    void showEvent(QShowEvent* event) override;
    /// Escape clears the selected nodes or op.
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void refreshNow();
    void markStaleness();

    Document& m_document;
    Results& m_results;
    QLabel* m_empty;
    QStackedLayout* m_pages;
    QWidget* m_controls;
    QHBoxLayout* m_ownControls;
    QLabel* m_staleMark;
    QPushButton* m_export;
    bool m_isBehind = true;
    /// A report may leave out an empty view, but not one whose data could not be read.
    bool m_hasFailed = false;
};

} // namespace opscope::views
