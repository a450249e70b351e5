#pragma once

#include "views/welcome/tile.h"

#include <QScrollArea>

#include <functional>
#include <vector>

class QBoxLayout;

namespace opscope::views {

/// Something to start from, and what choosing it does.
struct Offer {
    /// Of its widget.
    QString name;
    QString title;
    QString detail;
    std::function<void()> act;
    Sketch sketch = Sketch::None;
};

struct WelcomeOffers {
    std::vector<Offer> templates;
    std::vector<Offer> lessons;
    std::vector<Offer> recorded;
    std::vector<Offer> recent;
    /// Links at the foot.
    std::vector<Offer> others;
};

/// Where a first start opens: templates, lessons, recorded sessions and recent work.
class WelcomePage : public QScrollArea {
    Q_OBJECT

public:
    WelcomePage(const WelcomeOffers& offers, bool showsAtEachStart);

signals:
    void showAtEachStartChosen(bool shows);
    void closeWanted();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QAbstractButton* adopt(QAbstractButton* button, const Offer& offer);
    QBoxLayout* layOutLessons(const std::vector<Offer>& lessons);
    QBoxLayout* layOutWork(const WelcomeOffers& offers);
    QBoxLayout* layOutFoot(const std::vector<Offer>& others, bool showsAtEachStart);

    /// In the order in which they are read.
    std::vector<QWidget*> m_stops;
};

} // namespace opscope::views
