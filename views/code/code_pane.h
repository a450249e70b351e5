#pragma once

#include "engine/passes/code_listing.h"

#include <QPlainTextEdit>

#include <functional>
#include <set>

class QSyntaxHighlighter;

namespace opscope::views {

/// One listing, coloured, beside a margin that numbers its lines and names their nodes.
class CodePane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit CodePane(QWidget* parent = nullptr);

    /// It keeps its place while the listing stays the same.
    void present(const CodeListing& listing);
    /// Brings the first of them into sight, unless one is.
    void markLines(const std::function<bool(const LineOwner&)>& isMarked);
    const std::set<int>& markedLines() const { return m_marked; }

    /// Marks every match, whatever its case, and selects the first from the cursor on.
    void search(const QString& text);
    /// Both go round at the ends.
    void findNext() { stepToMatch(1); }
    void findPrevious() { stepToMatch(-1); }

signals:
    void nodeChosen(const QString& path);
    void findWanted();
    /// "2 of 5", or nothing without a search.
    void matchesChanged(const QString& text);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void placeMargin();
    void paintMargin();
    void paintMarks();
    void chooseLine(int line);
    QString toolTipAt(int y) const;
    void findMatches();
    void stepToMatch(int direction);
    void selectMatch(qsizetype index);

    CodeListing m_listing;
    QWidget* m_margin;
    QSyntaxHighlighter* m_highlighter;
    std::set<int> m_marked;
    QString m_sought;
    /// Where each match starts.
    QList<int> m_matches;
};

} // namespace opscope::views
