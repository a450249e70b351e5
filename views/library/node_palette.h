#pragma once

#include <QFrame>

#include <vector>

class QLineEdit;
class QListWidget;
class QListWidgetItem;

namespace opscope {
struct OpDef;
}

namespace opscope::views {

/// A dragged op carries its name under this type.
constexpr const char* kOpMimeType = "application/x-opscope-op";

/// The ops that can be drawn, by category, under a search box.
class NodePalette : public QFrame {
    Q_OBJECT

public:
    explicit NodePalette(QWidget* parent = nullptr);

    /// A palette that closes, and goes, after one choice.
    static NodePalette* popUp(QWidget* parent, QPoint globalPoint);

    /// Lists only these. `why` stands in the empty search box.
    void narrowTo(std::vector<const OpDef*> ops, const QString& why);
    void search(const QString& text);

signals:
    void chosen(const QString& op);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void fill();
    void choose(const QListWidgetItem* item);

    QLineEdit* m_search;
    QListWidget* m_list;
    std::vector<const OpDef*> m_ops;
};

/// A heading between the entries of a list, which cannot be selected.
void addHeading(QListWidget& list, const QString& text);

} // namespace opscope::views
