"""A page that stays open, in each browser, through a retrain, a dead worker and a restart."""

import shutil
from contextlib import ExitStack
from dataclasses import replace

from playwright.sync_api import expect

from eupas.model.storage.checkpoint import save_checkpoint
from tests.app.page import actions as do
from tests.app.page.browser import watched_page
from tests.servers import free_port, serve, worker

REFUSALS = ["status of 404", "ERR_CONNECTION", "ERR_EMPTY_RESPONSE"]


def test_it_is_told_and_carries_on(chromium, firefox, checkpoint, checkpoint_dir, redis, tmp_path):
    folder, port = shutil.copytree(checkpoint_dir, tmp_path / "checkpoint"), free_port()
    settings = {"worker": False, "wait_seconds": 0.5}
    with ExitStack() as stack:

        def start_server():
            return stack.enter_context(serve(folder, port=port, redis_url=redis.url, **settings))

        def told(text):
            for page in pages:
                expect(page.locator("#notices")).to_contain_text(text)

        server, first = start_server(), stack.enter_context(worker(folder, redis_url=redis.url))
        pages = [stack.enter_context(watched_page(b, server.url)) for b in (chromium, firefox)]
        for page in pages:
            page.excused += REFUSALS
            do.visit(page, server, region=12, ahead="1-2")

        save_checkpoint(replace(checkpoint, city=replace(checkpoint.city, names=None)), folder)
        told("These are its new figures")
        for page in pages:
            expect(page.locator("#panel h2")).to_have_text("Region 12")
            expect(page.get_by_label("When")).to_have_value("1-2")
            do.press(page, "Dismiss")

        first.kill()
        told("has no worker")
        for page in pages:
            do.fill_in_edit(page, "All trips", "Raise by %", 20)
            with page.expect_request("**/jobs/*"):
                page.get_by_role("button", name="Apply").click()

        server.kill()
        told("not answering")
        redis.client.flushall()  # The restart loses the job.
        start_server()
        stack.enter_context(worker(folder, redis_url=redis.url))
        for page in pages:
            expect(page.locator("#legend h3")).to_have_text("Crime: change in your scenario")
            expect(page.locator(".well .figure")).to_contain_text("→")
            expect(page.locator("#notices p, .fault:visible")).to_have_count(0)
            assert len(do.download_rows(page)) == 60
            do.press(page, "Undo")
            expect(page.locator("#legend h3")).to_have_text("Expected crime")
            page.goto("about:blank")  # Before the service stops under it.
