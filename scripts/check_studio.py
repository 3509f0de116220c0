"""Uses the studio in Chromium as a person would.

usage: check_studio.py PROGRAM
"""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, Route, expect

from served import TOKEN
from studio_rig import TIMEOUT_MILLISECONDS, Service, Shop, chromium, make_footage, watched_page

MARKUP = "<img src=x onerror=alert(1)>"


def check_editing(browser: Browser, program: Path, folder: Path) -> None:
    video = folder / f"{MARKUP}.mp4"
    subtitles = make_footage(video)
    with Service(program, folder) as service, watched_page(browser, service.url) as page:
        page.goto(f"{service.url}#token={TOKEN}")
        with page.expect_file_chooser() as chooser:
            button(page, "Add files").click()
        chooser.value.set_files([video, subtitles])
        assert TOKEN not in page.url
        write(page, "a 15-second highlight with subtitles, and juggle the flamingos")
        expect(page.locator(".notice")).to_contain_text("“juggle the flamingos”")
        service.hold.touch()
        write(page, "skip")
        expect(page.locator("#message")).to_have_value("")
        button(page, "Pause").click()
        expect(button(page, "Resume")).to_be_visible()
        service.hold.unlink()
        press(page, button(page, "Resume"))
        expect(page.locator("#render-bar")).to_contain_text("Ready to download")
        expect(page.locator(".steps li.done").last).to_have_text("Render and check")
        expect(page.locator(".given li").first).to_have_text(video.name)
        expect(page.locator(".clip").first).to_contain_text(re.compile("movement|picture|opening"))
        until(page, "[...document.querySelectorAll('#strip img')].every((it) => it.naturalWidth > 0)")
        first_length = play(page)

        edit_by_hand(page)
        button(page, "Render again").click()
        expect(page.locator("#render-bar")).to_contain_text("Ready to download")
        assert play(page) < first_length - 2
        with page.expect_download() as download:
            page.locator("#render-bar").get_by_role("link", name="Subtitles").click()
        assert download.value.path().read_text().splitlines()[2].startswith("Mended")
        assert str(folder) not in page.inner_text("body") and page.locator("img[src=x]").count() == 0

        parent = page.url
        page.get_by_role("link", name="Inspector").click()
        expect(page.locator("#spans")).to_contain_text("export_video")
        page.locator("#events button", has_text="session_ended").first.click()
        page.get_by_label("Another request").fill("keep the first 3 seconds")
        button(page, "Fork from here").click()
        expect(page.locator("#sessions li")).to_have_count(2)
        expect(page.locator("#render-bar")).to_contain_text("0:03.0")
        assert page.url != parent and abs(play(page) - 3) < 0.1
        expect(page.locator(".by-hand")).to_have_count(0)

        with watched_page(browser, service.url, viewport={"width": 390, "height": 800}, locale="zh-CN") as phone:
            phone.goto(f"{service.url}#token={TOKEN}")
            button(phone, "会话").click()
            phone.locator("#sessions a").last.click()
            for view, shown in [("剪辑", "手动调整"), ("检查器", "模型请求"), ("对话", "划掉一句话")]:
                phone.get_by_role("link", name=view, exact=True).click()
                expect(phone.get_by_text(shown).locator("visible=true").first).to_be_visible()
                widths = "[...document.querySelectorAll('html, #work > *, #scroller')]"
                assert phone.evaluate(f"{widths}.every((it) => it.scrollWidth <= it.clientWidth)"), view

        delete_sessions(page, folder, video.name)


def delete_sessions(page: Page, folder: Path, upload: str) -> None:
    """The list has a fork and then its parent, whose first render the fork has too."""

    def stored() -> set[str]:
        return {file.name for file in folder.glob("home/files/*/*")}

    dialog, before = page.get_by_role("dialog"), stored()
    page.locator("#sessions li").first.hover()
    button(page, "Delete this session").first.click()
    expect(dialog.locator("ul").last).to_contain_text(upload)
    own = set(dialog.locator("ul").first.locator("span").all_inner_texts())
    button(page, "Delete").click()
    expect(page.locator("#sessions a")).to_have_count(1)
    assert own and upload not in own and stored() == before - own

    page.locator("#sessions li").first.hover()
    button(page, "Delete this session").click()
    expect(dialog.locator("li")).to_have_count(len(list(folder.glob("home/files/*/*"))))
    dialog.get_by_role("checkbox").uncheck()
    button(page, "Delete").click()
    expect(page.locator("#sessions a")).to_have_count(0)
    assert stored() == before - own

    button(page, "Unused files").click()
    expect(dialog.locator("li")).to_have_count(len(list(folder.glob("home/files/*/*"))))
    dialog.get_by_label("Select all").check()
    button(page, "Delete selected").click()
    expect(page.locator("#announcer")).to_contain_text("was freed")
    assert not list(folder.glob("home/files/*"))


def edit_by_hand(page: Page) -> None:
    """Edits by keyboard, which must keep its place while the lists change."""
    clips = page.locator(".clip").count()
    for name, left in [("Drop clip 1", clips - 1), ("Undo", clips), ("Redo", clips - 1)]:
        press(page, button(page, name))
        expect(page.locator(".clip")).to_have_count(left)
    expect(button(page, "Redo")).to_have_count(0)
    press(page, button(page, "End clip 1 earlier"))
    expect(page.locator(".clip").first).to_contain_text("Set by hand")
    expect(button(page, "End clip 1 earlier")).to_be_focused()

    press(page, button(page, re.compile("^Words")))
    struck = page.locator(".line p").nth(1).inner_text()
    press(page, button(page, f"Strike “{struck}”"))
    expect(page.locator("#panel")).not_to_contain_text(struck)

    press(page, button(page, re.compile("^Subtitles")))
    press(page, button(page, re.compile("^Mend")).first)
    expect(page.get_by_label("The subtitle’s text")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(f"Mended {MARKUP}\n")
    expect(page.locator(".line p").first).to_have_text(f"Mended {MARKUP}")
    expect(page.locator("#app")).to_have_attribute("data-busy", "false")


def check_any_agent(browser: Browser, program: Path, folder: Path) -> None:
    shop = Shop(reply=f"Refunded. {MARKUP}")
    (folder / "agent.yaml").write_text(shop.agent_file())
    service = Service(program, folder, "--config", "agent.yaml")
    with service, watched_page(browser, service.url, "401", "net::ERR_") as page:
        page.goto(service.url)
        page.get_by_label("Access token").fill("a-wrong-one")
        page.keyboard.press("Enter")
        expect(page.get_by_text("does not know this token")).to_be_visible()
        page.get_by_label("Access token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_text("How can I help?")).to_be_visible()
        dropped = page.evaluate_handle("new DataTransfer()")
        dropped.evaluate("(it) => it.items.add(new File(['17'], '订单 #17.txt'))")
        page.dispatch_event("#chat", "drop", {"dataTransfer": dropped})
        write(page, "Refund order 17.")
        expect(page.locator(".given li")).to_have_text("订单 #17.txt")
        expect(page.locator(".notice dd")).to_have_text(["17", "<b>late</b>"])
        assert shop.refunds == []

        service.__exit__()
        expect(page.locator("#offline")).to_contain_text("Reconnecting")
        service.__enter__()
        expect(page.locator("#offline")).to_be_empty()
        press(page, button(page, "Approve"))
        expect(page.locator("p.reply")).to_have_text(shop.reply)
        expect(button(page, "Pause")).to_be_visible()
        shop.may_finish.set()
        expect(page.locator("p.reply")).to_have_text(f"{shop.reply} Goodbye.")

        write(page, "And again.")
        page.get_by_label("If you deny it").fill("once is enough")
        press(page, button(page, "Deny"))
        expect(page.locator("p.reply")).to_have_count(2)
        expect(page.locator("#activity")).to_be_hidden()
        assert shop.refunds == [{"order": 17, "note": "<b>late</b>"}] and page.locator("img[src=x]").count() == 0

        page.get_by_role("link", name="Inspector").click()
        expect(page.locator("#request")).to_contain_text(re.compile("You look after orders.*once is enough", re.S))
        expect(page.locator("#totals dd")).to_contain_text(["4,000", "200", "0.0100"])
        page.get_by_role("slider").press("Home")
        expect(page.locator("#request")).to_contain_text("No model had been asked")

        page.get_by_role("link", name="New session").click()
        write(page, "Refund it a third time.")
        expect(button(page, "Approve")).to_be_visible()
        press(page, button(page, "Cancel"))
        expect(page.locator("#turns")).to_contain_text("Cancelled")

        headers = {"authorization": f"Bearer {TOKEN}"}
        page.request.put(f"{service.url}api/v1/users/guest", headers=headers, data={})
        granted = page.request.post(f"{service.url}api/v1/users/guest/tokens", headers=headers, data={"rights": []})
        with watched_page(browser, service.url) as guest:
            guest.goto(f"{service.url}#token={granted.json()['token']}")
            write(guest, "Refund mine.")
            expect(guest.locator(".notice")).to_contain_text("may not approve")
            expect(button(guest, "Approve").or_(guest.get_by_role("link", name="Inspector"))).to_have_count(0)


def check_one_call_at_a_time(browser: Browser, program: Path, folder: Path) -> None:
    shop = Shop(reply="Refunded.", count=2)
    shop.arguments = {"before": "a " * 2000, "amount": 9000, "empty": "", "after": "z " * 2000}
    shop.may_finish.set()
    (folder / "agent.yaml").write_text(shop.agent_file())
    service = Service(program, folder, "--config", "agent.yaml")
    with service, watched_page(browser, service.url, "net::ERR_") as page:
        page.goto(f"{service.url}#token={TOKEN}")
        page.route("**/agent/chat", lose_response, times=1)
        write(page, "Refund it twice.")
        expect(page.locator(".notice dd")).to_contain_text(["a a", "9000", '""', "z z"])
        assert len(list(folder.glob("home/logs/*/*.jsonl"))) == 1
        for shown in [page.get_by_text("Run “refund”?"), *page.locator(".notice dt").all(), button(page, "Approve")]:
            expect(shown).to_be_in_viewport(ratio=1)

        write(page, "yes")
        expect(page.get_by_role("alert").filter(has_text="was not sent")).to_be_visible()
        expect(page.locator("#message")).to_have_value("yes")
        first = button(page, "Approve").get_attribute("data-key") or ""
        button(page, "Approve").click()
        expect(button(page, "Approve")).not_to_have_attribute("data-key", first)
        expect(button(page, "Approve")).to_be_enabled()
        expect(button(page, "Approve")).not_to_be_focused()
        button(page, "Approve").dispatch_event("click", {"detail": 2})
        press(page, button(page, "Cancel"))
        expect(page.locator(".steps li")).to_have_text(["refund", "refundNever started"])
        assert shop.refunds == [shop.arguments]

        shop.may_answer.clear()
        shop.arguments = {f"field {number}": number for number in range(60)}
        write(page, "Refund it again.")
        expect(page.get_by_text("Run “refund”?")).to_be_in_viewport(ratio=1)
        expect(button(page, "Approve")).not_to_be_in_viewport()
        button(page, "Approve").click()
        assert shop.is_stalled.wait(TIMEOUT_MILLISECONDS / 1000)
        expect(button(page, "Pause")).to_be_visible()
        button(page, "Cancel").click()
        expect(page.locator(".notice.warning")).to_contain_text("may have taken effect")
        shop.may_answer.set()

        other = page.context.new_page()
        other.goto(f"{service.url}#token={TOKEN}")
        button(other, "Sign out").click()
        for tab in (other, page):
            expect(tab.get_by_label("Access token")).to_be_visible()


def check_making_room(browser: Browser, program: Path, folder: Path) -> None:
    shop = Shop(reply="Read.", count=0)
    shop.may_finish.set()
    (folder / "agent.yaml").write_text(shop.agent_file())
    (folder / "new.txt").write_text("x" * 300_000)
    service = Service(program, folder, "--config", "agent.yaml", "--storage-quota", "1MB")
    with service, watched_page(browser, service.url, locale="zh-CN") as page:

        def send(method: str, route: str, data: object, token: str = TOKEN) -> dict[str, str]:
            url, headers = f"{service.url}api/v1/{route}", {"authorization": f"Bearer {token}"}
            return dict(page.request.fetch(url, method=method, headers=headers, data=data).json())

        def stored() -> set[str]:
            return {file.name for file in folder.glob("home/users/ann/files/*/*")}

        def give_to_session(name: str) -> None:
            file = send("POST", f"files?name={name}", b"x", token)["id"]
            send("POST", "agent/run", {"input": "Read it.", "files": [file], "session_id": "s"}, token)

        send("PUT", "users/ann", {})
        token = send("POST", "users/ann/tokens", {"rights": []})["token"]
        for name in ("unsent.txt", "wanted.txt"):
            send("POST", f"files?name={name}", b"x" * 400_000, token)
        give_to_session("early.txt")
        page.goto(f"{service.url}#token={token}")
        expect(page.locator("#sessions a")).to_have_count(1)
        page.locator("#picker").set_input_files(folder / "new.txt")
        page.locator("#toast").get_by_role("button", name="未使用的文件").click()
        dialog = page.get_by_role("dialog")
        expect(dialog.locator("li span")).to_have_text(["wanted.txt", "unsent.txt"])
        dialog.get_by_label("unsent.txt").check()
        button(page, "删除所选").click()
        expect(page.locator("#announcer")).to_contain_text("400 kB")
        page.locator("#picker").set_input_files(folder / "new.txt")
        expect(page.locator("#attachments small")).to_have_text("300 kB")

        page.locator("#sessions li").hover()
        button(page, "删除这个会话").click()
        expect(dialog.locator("li span")).to_have_text(["early.txt"])
        give_to_session("late.txt")
        with page.expect_response("**/files/prune"):
            button(page, "删除").click()
        assert stored() == {"wanted.txt", "new.txt", "late.txt"}
        button(page, "未使用的文件").click()
        expect(dialog.locator("li span")).to_have_text(["late.txt", "wanted.txt"])


def lose_response(route: Route) -> None:
    route.fetch()
    route.abort()


def button(page: Page, name: str | re.Pattern[str]) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def press(page: Page, control: Locator) -> None:
    expect(page.locator("#app")).to_have_attribute("data-busy", "false")
    control.press("Enter")
    page.evaluate("new Promise(requestAnimationFrame)")


def write(page: Page, text: str) -> None:
    page.get_by_label("Message", exact=True).fill(text)
    press(page, page.get_by_label("Message", exact=True))


def play(page: Page) -> float:
    """Returns the video's length, once it has been seen to run."""
    page.locator("video").evaluate("(video) => video.play()")
    until(page, "document.querySelector('video').currentTime > 0.3")
    return float(page.locator("video").evaluate("(video) => (video.pause(), video.duration)"))


def until(page: Page, condition: str) -> None:
    """The page's policy forbids the `eval` in Playwright's own `wait_for_function`."""
    for _ in range(TIMEOUT_MILLISECONDS // 100):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(100)
    raise AssertionError(f"never true: {condition}")


def main(program: Path) -> None:
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with chromium() as browser:
        for check in (check_editing, check_any_agent, check_one_call_at_a_time, check_making_room):
            with tempfile.TemporaryDirectory() as folder:
                check(browser, program, Path(folder).resolve())
            print(f"{check.__name__}: ok")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
