showHeader();
showChart();
showControls();
listenToSearch();
applyControls();

// After Back, the browser puts the controls as they were, and sends no input event.
history.scrollRestoration = "manual";
addEventListener("pageshow", ({ persisted }) => persisted || applyControls());
