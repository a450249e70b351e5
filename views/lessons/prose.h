#pragma once

#include <QTextBrowser>

namespace opscope::views {

/// Markdown from a stranger, as tall as it needs to be. It shows no HTML and no images, loads nothing, and opens
/// nothing.
class Prose : public QTextBrowser {
    Q_OBJECT

public:
    /// `pixels` is the size of plain text.
    Prose(const QString& markdown, int pixels, QWidget* parent = nullptr);

    void stressLastParagraph();
    /// In the order of the text.
    QStringList links() const;
    /// Selects that one of them, and gives its place. -1 selects none.
    QRect markLink(int index);

    QVariant loadResource(int type, const QUrl& name) override;

signals:
    void linkChosen(const QString& address);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    struct Link {
        QString address;
        int start = 0;
        int end = 0;
    };

    void styleText(int pixels);
    void styleBlocks(int pixels);
    void styleTables(int pixels);
    void fitHeight();

    std::vector<Link> m_links;
};

} // namespace opscope::views
