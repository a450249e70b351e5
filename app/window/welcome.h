#pragma once

#include <QObject>
#include <QPointer>

namespace opscope {

namespace views {
class WelcomePage;
struct WelcomeOffers;
} // namespace views

class MainWindow;

/// Shows the welcome page as a tab that has the whole window, until the user turns to anything else.
class Welcome : public QObject {
public:
    explicit Welcome(MainWindow& window);

    /// For a start that has nothing to open: on the first, or on each if the user has asked for that.
    void greet();
    void show();

private:
    void close();
    views::WelcomeOffers offers();
    void addTemplates(views::WelcomeOffers& offers);
    void addRecentWork(views::WelcomeOffers& offers);

    MainWindow& m_window;
    QPointer<views::WelcomePage> m_page;
};

} // namespace opscope
