import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { applyPreferences } from './app/preferences.ts';
import { openSession } from './session/session.ts';
import { followToken, takeLink } from './session/token.ts';
import { finishSignIn } from './settings/mcp-sign-in.ts';
import { keepFocus } from './ui/focus.ts';
import { ignoreRepeatedPresses } from './ui/press-once.ts';
import './styles.css';

applyPreferences();
// Another tab has changed them.
addEventListener('storage', applyPreferences);
addEventListener('storage', followToken);
takeLink();
// Pasting the printed link into an open tab changes only the hash.
addEventListener('hashchange', () => takeLink() && location.reload());
ignoreRepeatedPresses();
keepFocus();
finishSignIn();
void openSession();

createRoot(document.getElementById('root') as HTMLElement).render(<App />);
