use clipwright_harness::Request;
use clipwright_harness::policy::Earlier;

use super::*;

fn order(preferences: &str, text: &str, file: Option<&str>, earlier: Earlier<Order>) -> Order {
    let recall = |gist: &str| Recollection { kind: MemoryKind::Preference, text: gist.into(), gist: gist.into() };
    let recalled = preferences.split("; ").filter(|gist| !gist.is_empty()).map(recall).collect();
    let request = Request { options: json!({"footage": Vec::from_iter(file)}), recalled, ..Request::new(text) };
    Order::read(&request, &[], earlier).unwrap()
}

fn heeded(order: &Order) -> String {
    order.preferences.iter().map(|heeded| format!("{:?} {}", heeded.how, heeded.text)).collect::<Vec<_>>().join("; ")
}

#[test]
fn preferences_fill_only_what_the_request_leaves_open() {
    // Preferences, a request, one that has the same plan without them, and what the reply claims.
    for line in [
        "use yellow subtitles | add subtitles | add yellow subtitles | Applied use yellow subtitles",
        "use yellow subtitles | add red subtitles | add red subtitles | ",
        "use yellow subtitles | keep the first 5 seconds | keep the first 5 seconds | ",
        "add yellow subtitles | make it square | make it square with yellow subtitles | Applied add yellow subtitles",
        "add yellow subtitles | make it square, no subtitles | make it square | ",
        "big red subtitles; 用黄色字幕 | add subtitles | add big yellow subtitles | InPart big red subtitles; Applied 用黄色字幕",
        "用竖屏 | 保留前5秒 | 保留前5秒，竖屏 | Applied 用竖屏",
        "用竖屏 | make it square | make it square | ",
        "用竖屏 | export the audio as a podcast | export the audio as a podcast | ",
        "用竖屏; add music | transcribe it | transcribe it | ",
        "make it square | export for TikTok | export for TikTok | ",
        "use calm music | add subtitles | add subtitles | ",
        "use calm music | add music | add calm music | Applied use calm music",
        "don't add music | make a montage | make a montage with no music | Applied don't add music",
        "make 20 second highlights | make a highlight | make a 20 second highlight | Applied make 20 second highlights",
        "make 20 second highlights | add music | add music | ",
        "cut the first 5 seconds; be witty | add music | add music | Unread cut the first 5 seconds; Unread be witty",
    ] {
        let [preferences, text, same, claimed] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let [found, expected] = [(preferences, text), ("", same)]
            .map(|(all, text)| order(all, text, Some("a.mp4"), Earlier::Files(vec![])));
        let [found_plan, expected_plan] = [&found, &expected].map(|order| plan::for_order(order).unwrap().to_string());
        assert_eq!((found_plan, heeded(&found).as_str()), (expected_plan, claimed), "{line}");
    }
    assert_eq!(heeded(&order("用竖屏", "remove the silences", Some("a.mp3"), Earlier::Files(vec![]))), "");
}

#[test]
fn a_follow_up_takes_the_preferences_as_they_stand_and_spares_what_was_asked() {
    let first = order("use yellow subtitles; 用竖屏", "add subtitles", Some("a.mp4"), Earlier::Files(vec![]));
    let second = order("use yellow subtitles", "add music", None, Earlier::Brief(first));
    assert_eq!((second.brief.shape, heeded(&second).as_str()), (None, "Applied use yellow subtitles"));
    let red = order("use yellow subtitles", "make the subtitles red", None, Earlier::Brief(second));
    let cut =
        order("use yellow subtitles; 用竖屏", "cut the first 2 seconds, bigger subtitles", None, Earlier::Brief(red));
    assert_eq!((cut.brief.captions.colour, heeded(&cut).as_str()), (None, ""));
}
