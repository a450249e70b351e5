#pragma once

#include <QGraphicsView>

namespace opscope::views {

/// Shows a widget enlarged to fill the view, so that its type, its lines and its layout all grow alike. The widget
/// works as ever.
class Magnifier : public QGraphicsView {
public:
    Magnifier();

    QWidget& page() const { return *m_page; }
    double magnification() const { return transform().m11(); }
    /// Has the plots that keep pixels of their own keep as many as their window shows. Call it after moving any into
    /// the page or out of it.
    static void sharpen(const QWidget& widget, double magnification);

protected:
    /// A list is open, or a field has the focus.
    bool pageNeedsKeys() const;
    bool hasPopup() const;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* m_page;
    QGraphicsProxyWidget* m_proxy;
};

} // namespace opscope::views
